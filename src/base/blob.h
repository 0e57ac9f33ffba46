/* Bytes that never change once they are filled in, which plans share: constants and packed weights.
 *
 * An identity is a hash of the bytes or of the recipe that makes them, so a plan can look for a
 * result in a cache without computing anything that led to it. */
#ifndef LW_BLOB_H
#define LW_BLOB_H

#include "base/memory.h"
#include "lanewise.h"

typedef uint64_t lw_identity;

lw_identity lw_mix(lw_identity identity, uint64_t word);
lw_identity lw_mix_bytes(lw_identity identity, const void *data, size_t bytes);

/* Takes the cache line before its data. */
typedef struct lw_blob {
  int32_t references;
  size_t bytes;
  lw_identity identity;
  struct lw_blob *next, **link; /* in a cache's bucket; `link` points at this one, or is NULL */
} lw_blob;

static inline void *lw_blob_data(const lw_blob *blob) { return (char *)blob + LW_CACHE_LINE; }

/* Has one reference. NULL if memory is short. */
lw_blob *lw_blob_create(uint64_t bytes);
/* These two accept NULL. */
lw_blob *lw_blob_retain(lw_blob *blob);
void lw_blob_release(lw_blob *blob);

/* The rest accept NULL for the cache, which then holds nothing. */

/* Lists a filled blob for as long as something else holds it. */
void lw_cache_add(lw_cache *cache, lw_blob *blob, lw_identity identity);

/* A new reference, or NULL. */
lw_blob *lw_cache_find(const lw_cache *cache, lw_identity identity, uint64_t bytes);

/* One that nothing else has, for data that are not worth hashing. */
lw_identity lw_cache_new_identity(lw_cache *cache);

#endif
