/* Tiles of float32, in which the half types are multiplied too. */
#include "dense/tiles.h"
#include "simd/vec.h"

typedef float element;
#define TILE_VECTORS (VEC_REGISTERS / 8)
#define TILES_NAME cpu_float32_tiles
#include "dense/tiles.inc"
