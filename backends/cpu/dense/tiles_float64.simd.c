/* Tiles of float64. */
#include "dense/tiles.h"
#include "simd/vec.h"

typedef double element;
#define TILE_VECTORS (VEC_REGISTERS / 8)
#define TILES_NAME cpu_float64_tiles
#include "dense/tiles.inc"
