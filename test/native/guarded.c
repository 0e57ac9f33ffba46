#include "guarded.h"
#include "check.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

guarded guard(const void *source, size_t bytes, placement place) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE), inner = (bytes + 2) / page * page + page;
  char *mapping = mmap(NULL, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(mapping != MAP_FAILED, "cannot map %zu bytes", inner);
  char *const first = mapping + page;
  char *data = first + (place == ENDS_AT_GUARD ? inner - bytes : place == TWO_BYTES_IN ? 2 : 0);
  CHECK(mprotect(first, inner, PROT_READ | PROT_WRITE) == 0, "cannot open pages");
  memset(first, 0x7B, inner);
  if (source) {
    memcpy(data, source, bytes);
    CHECK(mprotect(first, inner, PROT_READ) == 0, "cannot protect pages");
  }
  return (guarded){data, mapping, inner + 2 * page};
}

void unguard(guarded buffer) { CHECK(munmap(buffer.mapping, buffer.mapped) == 0, "cannot unmap"); }
