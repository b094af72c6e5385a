/* Tiles of integers. They wrap around, so the low bits are right for every narrower type too. */
#include "dense/tiles.h"
#include "simd/vec.h"

typedef uint64_t element;
#define TILE_VECTORS 1
#define TILES_NAME cpu_int64_tiles
#include "dense/tiles.inc"
