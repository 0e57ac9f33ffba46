/* Places a program's intermediates in one arena, each only for as long as it is read. */
#include "cpu/arena.h"

/* For a tensor that owns memory. Steps count from 1, so that zeros mean "not used". */
typedef struct place place;
struct place {
  int32_t port; /* plus 1 */
  int32_t last_step;
  bool is_placed;
  uint64_t bytes, offset;
  place *overwritten; /* it takes over this one's memory */
  place *next;        /* in the arena */
};

/* The placed tensors from `floor` up, in the order of their offsets. */
typedef struct {
  uint64_t floor, top;
  place *first;
  uint64_t most_bytes; /* of any tensor */
  int32_t peak_step;   /* that writes the first of that size */
} placement;

/* A search that passes more than this gives up all below it, so that time stays linear. */
enum { LONGEST_SEARCH = 256 };

/* Takes the first gap that fits, and sheds the tensors that were last read before `now`. */
static void take_gap(placement *all, place *own, int32_t now) {
  uint64_t offset = all->floor;
  /* What is still alive when the largest tensor comes must not split the room for it. */
  if (now < all->peak_step && own->last_step >= all->peak_step) offset += all->most_bytes;
  place **list = &all->first;
  int32_t passed = 0;
  while (*list) {
    place *placed = *list;
    if (placed->last_step < now) {
      *list = placed->next;
    } else if (offset + own->bytes > placed->offset) {
      if (offset < placed->offset + placed->bytes) offset = placed->offset + placed->bytes;
      list = &placed->next;
      passed++;
    } else {
      break;
    }
  }
  own->offset = offset;
  own->is_placed = true;
  own->next = *list;
  *list = own;
  if (passed > LONGEST_SEARCH) all->floor = offset, all->first = own;
  if (offset + own->bytes > all->top) all->top = offset + own->bytes;
}

/* NULL for a constant or an input that is left out. */
static place *place_of(place *places, const lw_operand *operand) {
  if (!operand->tensor || operand->is_constant) return NULL;
  place *own = &places[lw_home_of(operand->tensor).owner->id];
  return own->overwritten ? own->overwritten : own;
}

static bool fills_owner(const lw_tensor *tensor) {
  return lw_tensor_bytes(&tensor->type) == lw_tensor_bytes(&lw_home_of(tensor).owner->type);
}

/* An output is computed in the caller's buffer, unless it lies in something else as well. */
static double give_out_ports(const lw_graph *graph, place *places, const lw_operand *results) {
  double bytes = 0;
  for (int32_t i = 0; i < graph->inputs.count; i++) {
    places[lw_tensor_at(&graph->inputs, i)->id].port = i + 1;
    bytes += (double)lw_tensor_bytes(&lw_tensor_at(&graph->inputs, i)->type);
  }
  for (int32_t i = 0; i < graph->outputs.count; i++) {
    place *own = place_of(places, &results[i]);
    if (own && !own->port && fills_owner(results[i].tensor))
      own->port = graph->inputs.count + i + 1;
    if (own) own->last_step = INT32_MAX;
    bytes += (double)lw_tensor_bytes(&results[i].tensor->type);
  }
  return bytes;
}

/* A result that can take the place of an input which dies with it keeps less in the cache. */
static void overwrite_input(place *places, const lw_step *step, int32_t now) {
  const lw_operand *result = &step->operands[step->input_count];
  place *own = place_of(places, result);
  for (int32_t i = 0; i < step->input_count && !own->port && fills_owner(result->tensor); i++) {
    place *dying = step->may_overwrite[i] ? place_of(places, &step->operands[i]) : NULL;
    if (!dying || dying->port || dying->last_step != now ||
        !lw_same_shape(&step->operands[i].tensor->type, &result->tensor->type) ||
        !fills_owner(step->operands[i].tensor))
      continue;
    for (int32_t other = 0; dying && other < step->input_count; other++) {
      if (other != i && place_of(places, &step->operands[other]) == dying) dying = NULL;
    }
    if (!dying) continue;
    dying->last_step = own->last_step;
    own->overwritten = dying;
    return;
  }
}

/* Returns the bytes that the intermediates need. */
static uint64_t place_all(const lw_program *program, place *places) {
  placement all = {0};
  for (int32_t now = 1; now <= program->steps.count; now++) {
    const lw_step *step = program->steps.items[now - 1];
    for (int32_t i = 0; i < step->input_count + step->output_count; i++) {
      place *own = place_of(places, &step->operands[i]);
      if (!own || own->port) continue;
      own->last_step = lw_max(own->last_step, now);
      own->bytes =
          lw_whole_lines(lw_tensor_bytes(&lw_home_of(step->operands[i].tensor).owner->type));
      if (own->bytes > all.most_bytes) all.most_bytes = own->bytes, all.peak_step = now;
    }
  }
  for (int32_t now = 1; now <= program->steps.count; now++) {
    const lw_step *step = program->steps.items[now - 1];
    overwrite_input(places, step, now);
    for (int32_t i = step->input_count; i < step->input_count + step->output_count; i++) {
      place *own = place_of(places, &step->operands[i]);
      if (!own->port && !own->is_placed) take_gap(&all, own, now);
    }
  }
  return all.top;
}

static void settle(lw_operand *operand, place *places, char *intermediates) {
  const place *own = place_of(places, operand);
  if (own && own->port) operand->port = own->port - 1;
  if (own && !own->port) operand->address = intermediates + (size_t)own->offset + operand->offset;
}

/* Sets the threads to use and each one's scratch, and returns the bytes for all. */
static uint64_t share_out_scratch(lw_program *program) {
  float cost = 0;
  for (int32_t i = 0; i < program->steps.count; i++) {
    const lw_op *op = ((const lw_step *)program->steps.items[i])->op;
    cost += op->cost;
    if (op->scratch_bytes > program->scratch_bytes)
      program->scratch_bytes = lw_whole_lines(op->scratch_bytes);
  }
  if (cost < LW_SMALLEST_THREADED_PLAN) program->cpu.threads = 1;
  return program->scratch_bytes * (uint64_t)program->cpu.threads;
}

static lw_status lay_out(const lw_lowering *job, place *places) {
  lw_graph *graph = job->graph;
  lw_program *program = job->program;
  const double port_bytes = give_out_ports(graph, places, program->results);
  const uint64_t scratch = share_out_scratch(program), bytes = scratch + place_all(program, places);
  LW_TRY(lw_check_budget(graph, program->weight_bytes + port_bytes + (double)bytes));
  if (port_bytes + (double)bytes > (double)SIZE_MAX) {
    return lw_fail(graph->report, LW_OUT_OF_MEMORY,
                   "the plan is past the memory limit: its tensors must total under 4 GiB");
  }
  program->arena = lw_allocate(bytes);
  if (!program->arena) return lw_fail_to_allocate(graph->report);

  char *intermediates = program->arena + (size_t)scratch;
  for (int32_t at = 0; at < program->steps.count; at++) {
    lw_step *step = program->steps.items[at];
    for (int32_t i = 0; i < step->input_count + step->output_count; i++)
      settle(&step->operands[i], places, intermediates);
  }
  for (int32_t i = 0; i < graph->outputs.count; i++)
    settle(&program->results[i], places, intermediates);
  return LW_OK;
}

lw_status lw_lay_out_arena(const lw_lowering *job) {
  lw_graph *graph = job->graph;
  lw_operand *results =
      lw_take(graph, &graph->lasting, (size_t)graph->outputs.count * sizeof *results);
  if (!results) return graph->status;
  for (int32_t i = 0; i < graph->outputs.count; i++)
    results[i] = lw_operand_of(job, lw_tensor_at(&graph->outputs, i));
  job->program->results = results;
  place *places = lw_take(graph, &graph->passing, (size_t)graph->tensors.count * sizeof *places);
  return places ? lay_out(job, places) : graph->status;
}
