#include "base/blob.h"

#include <string.h>

enum { BUCKETS = 4096 };

struct lw_cache {
  lw_blob *buckets[BUCKETS];
  uint64_t identities_given;
};

/* Two rounds of multiplying and folding let every bit of the word change every bit of the result.
 */
lw_identity lw_mix(lw_identity identity, uint64_t word) {
  const uint64_t golden_ratio = UINT64_C(0x9E3779B97F4A7C15);
  identity = (identity + 1) * golden_ratio ^ word;
  for (int round = 0; round < 2; round++) identity = (identity ^ identity >> 32) * golden_ratio;
  return identity ^ identity >> 32;
}

lw_identity lw_mix_bytes(lw_identity identity, const void *data, size_t bytes) {
  const char *next = data;
  uint64_t word;
  identity = lw_mix(identity, bytes);
  for (; bytes >= sizeof word; bytes -= sizeof word, next += sizeof word) {
    memcpy(&word, next, sizeof word);
    identity = lw_mix(identity, word);
  }
  for (word = 0; bytes > 0; bytes--) word = word << 8 | (uint8_t)*next++;
  return lw_mix(identity, word);
}

lw_blob *lw_blob_create(uint64_t bytes) {
  lw_blob *blob = lw_allocate(LW_CACHE_LINE + bytes);
  if (blob) *blob = (lw_blob){.references = 1, .bytes = (size_t)bytes};
  return blob;
}

lw_blob *lw_blob_retain(lw_blob *blob) {
  if (blob) blob->references++;
  return blob;
}

static void delist(lw_blob *blob) {
  if (blob->next) blob->next->link = blob->link;
  *blob->link = blob->next;
}

void lw_blob_release(lw_blob *blob) {
  if (!blob || --blob->references > 0) return;
  if (blob->link) delist(blob);
  lw_release(blob);
}

lw_cache *lw_cache_create(void) {
  lw_cache *cache = lw_allocate(sizeof *cache);
  return cache ? memset(cache, 0, sizeof *cache) : NULL;
}

void lw_cache_destroy(lw_cache *cache) {
  for (size_t i = 0; cache && i < BUCKETS; i++) {
    for (lw_blob *blob = cache->buckets[i]; blob; blob = blob->next) blob->link = NULL;
  }
  lw_release(cache);
}

void lw_cache_add(lw_cache *cache, lw_blob *blob, lw_identity identity) {
  blob->identity = identity;
  if (!cache) return;
  blob->link = &cache->buckets[identity % BUCKETS];
  blob->next = *blob->link;
  if (blob->next) blob->next->link = &blob->next;
  *blob->link = blob;
}

lw_blob *lw_cache_find(const lw_cache *cache, lw_identity identity, uint64_t bytes) {
  lw_blob *blob = cache ? cache->buckets[identity % BUCKETS] : NULL;
  /* Comparing sizes too keeps even a forged collision inside its memory. */
  while (blob && (blob->identity != identity || blob->bytes != bytes)) blob = blob->next;
  return lw_blob_retain(blob);
}

lw_identity lw_cache_new_identity(lw_cache *cache) {
  return cache ? lw_mix(UINT64_MAX / 3, ++cache->identities_given) : 0;
}
