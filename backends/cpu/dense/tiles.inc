/* The routines of tiles.h. The including file defines `element`, TILE_VECTORS and TILES_NAME. */

typedef element group __attribute__((vector_size(VEC_BYTES)));

enum {
  LANES = VEC_BYTES / sizeof(element),
  PANEL_WIDTH = TILE_VECTORS * LANES,
  REALS_PER_ELEMENT = VEC_LANES / LANES,
};

/* Moving part of a vector only moves bits, so `vec`'s masked instructions serve every type. */
VEC_INLINE group load(const element *source, int64_t lanes) {
  if (lanes < LANES) return (group)vec_load_part((const real *)source, lanes * REALS_PER_ELEMENT);
  group value;
  memcpy(&value, source, sizeof value);
  return value;
}

VEC_INLINE void store(element *target, group value, int64_t lanes) {
  if (lanes < LANES) {
    vec_store_part((real *)target, (vec)value, lanes * REALS_PER_ELEMENT);
  } else {
    memcpy(target, &value, sizeof value);
  }
}

/* ---- Packing ---- */

static matrix pack_left(void *buffer, const matrix *left, int64_t rows, int64_t depth) {
  enum { COPIED = TILE_ROWS + STRIP_SLACK }; /* the next step overwrites the excess */
  const int64_t strip = TILE_ROWS * depth + STRIP_SLACK;
  const int64_t quick_rows = left->row_stride == 1 ? rows - COPIED + 1 : 0;
  for (int64_t step = 0; step < depth; step++) {
    const element *source = (const element *)left->data + step * left->column_stride;
    element *target = (element *)buffer + step * TILE_ROWS;
    int64_t row = 0;
    for (; row < quick_rows; row += TILE_ROWS, target += strip) {
      memcpy(target, source + row, COPIED * sizeof(element));
      __builtin_prefetch(source + row + 8 * left->column_stride);
    }
    for (; row < rows; row += TILE_ROWS, target += strip) {
      for (int64_t i = 0; i < cpu_min(TILE_ROWS, rows - row); i++) {
        target[i] = source[(row + i) * left->row_stride];
      }
    }
  }
  return (matrix){buffer, .row_stride = 1, .column_stride = TILE_ROWS, .part_stride = strip};
}

/* a[first], b[first], a[first + 1], b[first + 1] and so on, which is one instruction. */
VEC_INLINE group interleave(group a, group b, int first) {
#ifdef __clang__
  group mixed;
  for (int lane = 0; lane < LANES; lane++) mixed[lane] = (lane % 2 ? b : a)[first + lane / 2];
  return mixed;
#else
  const ivec real_lane = vec_lane_numbers(), lane = real_lane / REALS_PER_ELEMENT;
  const ivec from = lane % 2 * LANES + first + lane / 2;
  return (group)__builtin_shuffle((vec)a, (vec)b,
                                  from * REALS_PER_ELEMENT + real_lane % REALS_PER_ELEMENT);
#endif
}

/* Interleaving the two halves of the vectors, log2(LANES) times over, transposes them. */
VEC_INLINE void transpose(group vectors[LANES]) {
#pragma GCC unroll 4
  for (int round = 0; round < __builtin_ctz(LANES); round++) {
    group mixed[LANES];
#pragma GCC unroll 8
    for (int64_t i = 0; i < LANES / 2; i++) {
      const group a = vectors[i], b = vectors[i + LANES / 2];
      mixed[2 * i] = interleave(a, b, 0);
      mixed[2 * i + 1] = interleave(a, b, LANES / 2);
    }
#pragma GCC unroll 16
    for (int64_t i = 0; i < LANES; i++) vectors[i] = mixed[i];
  }
}

VEC_INLINE void transpose_square(element *target, int64_t pitch, const element *source,
                                 int64_t stride, int64_t rows, int64_t columns) {
  group square[LANES];
#pragma GCC unroll 16
  for (int64_t i = 0; i < LANES; i++) {
    square[i] = i < columns ? load(source + i * stride, rows) : (group){0};
  }
  transpose(square);
#pragma GCC unroll 16
  for (int64_t i = 0; i < LANES; i++) {
    if (i < rows) store(target + i * pitch, square[i], LANES);
  }
}

/* Copies up to a vector's worth of columns that each lie along memory. */
static void copy_columns(element *target, int64_t pitch, const element *source, int64_t stride,
                         int64_t rows, int64_t columns) {
  int64_t row = 0;
  for (; columns == LANES && row + LANES <= rows; row += LANES) {
    transpose_square(target + row * pitch, pitch, source + row, stride, LANES, LANES);
  }
  for (; row < rows; row += LANES) {
    transpose_square(target + row * pitch, pitch, source + row, stride, cpu_min(LANES, rows - row),
                     columns);
  }
}

static int64_t panel_stride(const matrix *self) {
  return self->part_stride ? self->part_stride : PANEL_WIDTH;
}

static void copy(const matrix *to, const matrix *from, int64_t rows, int64_t columns) {
  const int64_t pitch = to->row_stride, panel = panel_stride(to);
  const int64_t down = from->row_stride, across = from->column_stride;
  const element *source = from->data;
  element *target = to->data;
  if (down == 1 && across != 1) {
    for (int64_t column = 0; column < columns; column += LANES) {
      copy_columns(target + column / PANEL_WIDTH * panel + column % PANEL_WIDTH, pitch,
                   source + column * across, across, rows, cpu_min(LANES, columns - column));
    }
    return;
  }
  const int64_t whole_panels = across == 1 ? columns / PANEL_WIDTH : 0;
  for (int64_t row = 0; row < rows; row++, source += down, target += pitch) {
    const element *next = source;
    element *slot = target;
    for (int64_t i = 0; i < whole_panels; i++, next += PANEL_WIDTH, slot += panel) {
      for (int64_t j = 0; j < PANEL_WIDTH; j += LANES) {
        store(slot + j, load(next + j, LANES), LANES);
        __builtin_prefetch(next + j + 4 * down);
      }
    }
    for (int64_t column = whole_panels * PANEL_WIDTH; column < columns; column += LANES) {
      const int64_t lanes = cpu_min(LANES, columns - column);
      slot = target + column / PANEL_WIDTH * panel + column % PANEL_WIDTH;
      store(slot, across == 1 ? load(source + column, lanes) : (group){0}, LANES);
      for (int64_t i = 0; across != 1 && i < lanes; i++) slot[i] = source[(column + i) * across];
    }
  }
}

/* ---- Multiplying ---- */

enum {
  CACHE_LINE = 64,
  RUN = 32,                            /* steps between one round of prefetches and the next */
  SHORT_SUM = 64,                      /* steps that are over before a prefetch would arrive */
  FETCHED_BYTES = RUN * VEC_BYTES / 2, /* in each round */
};

typedef struct tile {
  const element *left, *right, *addend;
  element *output;
  int64_t last_lanes; /* of each row's last vector */
  int64_t fetched;    /* bytes of the block's `ahead` */
} tile;

VEC_INLINE void fetch_ahead(const product *block, tile *at) {
  const int64_t end = cpu_min(at->fetched + FETCHED_BYTES, block->ahead_bytes);
  for (; at->fetched < end; at->fetched += CACHE_LINE) {
    __builtin_prefetch((const char *)block->ahead + at->fetched, 0, 2);
  }
}

/* `rows` and `vectors` are constants, so the loops over them unroll and `sums` is registers. */
VEC_INLINE void multiply_tile(const product *block, tile *at, int rows, int vectors) {
  const int64_t down = block->left.row_stride, left_step = block->left.column_stride;
  const int64_t right_step = block->right.row_stride;
  const element *left = at->left, *right = at->right;
  group sums[TILE_ROWS][TILE_VECTORS] = {0};
  for (int64_t remaining = block->depth; remaining > 0; remaining -= RUN) {
    fetch_ahead(block, at);
    for (int64_t steps = cpu_min(RUN, remaining); steps > 0; steps--) {
#pragma GCC unroll 6
      for (int64_t i = 0; i < rows; i++) {
#pragma GCC unroll 4
        for (int64_t j = 0; j < vectors; j++) {
          sums[i][j] += left[i * down] * load(right + j * LANES, LANES);
        }
      }
      left += left_step;
      right += right_step;
    }
  }

  const element alpha = block->alpha, beta = block->beta, *addend = at->addend;
  const int64_t output_stride = block->output.row_stride, addend_stride = block->addend.row_stride;
  const int64_t last_lanes = at->last_lanes;
  element *output = at->output;
#pragma GCC unroll 6
  for (int64_t i = 0; i < rows; i++) {
#pragma GCC unroll 4
    for (int64_t j = 0; j < vectors; j++) {
      const int64_t lanes = j == vectors - 1 ? last_lanes : LANES;
      group result = alpha * sums[i][j];
      if (addend) result += beta * load(addend + i * addend_stride + j * LANES, lanes);
      store(output + i * output_stride + j * LANES, result, lanes);
    }
  }
}

typedef void tile_routine(const product *block, tile *at);

#define DEFINE_TILE(rows, vectors)                                          \
  static void tile_##rows##_by_##vectors(const product *block, tile *at) {  \
    if ((vectors) <= TILE_VECTORS) multiply_tile(block, at, rows, vectors); \
  }
#define NAME_TILE(rows, vectors) [rows][vectors] = tile_##rows##_by_##vectors,
#define FOR_WIDTHS(X, rows) X(rows, 1) X(rows, 2) X(rows, 3) X(rows, 4)
#define FOR_TILES(X) FOR_WIDTHS(X, 1) FOR_WIDTHS(X, 2) FOR_WIDTHS(X, 4) FOR_WIDTHS(X, 6)

FOR_TILES(DEFINE_TILE)
static tile_routine *const tile_routines[TILE_ROWS + 1][5] = {FOR_TILES(NAME_TILE)};

static void fetch_output(const product *block, const tile *at, int64_t rows) {
  for (const element *row = at->output; rows > 0; rows--, row += block->output.row_stride) {
    for (int64_t column = 0; column < PANEL_WIDTH; column += CACHE_LINE / sizeof(element)) {
      __builtin_prefetch(row + column, 1);
    }
  }
}

static void multiply(const product *block) {
  const matrix *left = &block->left, *right = &block->right, *addend = &block->addend;
  const int64_t strip = left->part_stride ? left->part_stride : TILE_ROWS * left->row_stride;
  const int64_t panel = panel_stride(right);
  tile at = {0};
  for (int64_t row = 0, rows; row < block->rows; row += rows) {
    rows = cpu_min(TILE_ROWS, block->rows - row);
    if (rows > 1) rows -= rows % 2;
    at.left = (element *)left->data + row / TILE_ROWS * strip + row % TILE_ROWS * left->row_stride;
    for (int64_t column = 0; column < block->columns; column += PANEL_WIDTH) {
      const int64_t columns = cpu_min(PANEL_WIDTH, block->columns - column);
      const int64_t vectors = cpu_divide_up(columns, LANES);
      at.right = (element *)right->data + column / PANEL_WIDTH * panel;
      at.output = (element *)block->output.data + row * block->output.row_stride + column;
      if (addend->data) at.addend = (element *)addend->data + row * addend->row_stride + column;
      at.last_lanes = columns - (vectors - 1) * LANES;
      if (block->depth > SHORT_SUM) fetch_output(block, &at, rows);
      tile_routines[rows][vectors](block, &at);
    }
  }
}

static element dot(const element *left, const element *right, int64_t count) {
  enum { CHAINS = 4, STRIDE = CHAINS * LANES, BATCH = 256 * STRIDE };
  group total = {0};
  int64_t i = 0;
  while (i + STRIDE <= count) { /* in batches, so that rounding errors grow slowly */
    group sums[CHAINS] = {0};
    for (const int64_t end = cpu_min(i + BATCH, count); i + STRIDE <= end; i += STRIDE) {
      for (int64_t chain = 0; chain < CHAINS; chain++) {
        sums[chain] +=
            load(left + i + chain * LANES, LANES) * load(right + i + chain * LANES, LANES);
      }
    }
    total += (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  for (; i < count; i += LANES) total += load(left + i, count - i) * load(right + i, count - i);
  if (sizeof(element) == sizeof(real)) return vec_sum((vec)total);
  element sum = 0;
  for (int64_t lane = 0; lane < LANES; lane++) sum += total[lane];
  return sum;
}

static void multiply_by_dots(const product *block) {
  const element *left = block->left.data, *right = block->right.data, *addend = block->addend.data;
  const element alpha = block->alpha, beta = block->beta;
  element *output = block->output.data;
  for (int64_t column = 0; column < block->columns; column++) {
    for (int64_t row = 0; row < block->rows; row++) {
      element result = alpha * dot(left + row * block->left.row_stride,
                                   right + column * block->right.column_stride, block->depth);
      if (addend) result += beta * addend[row * block->addend.row_stride + column];
      output[row * block->output.row_stride + column] = result;
    }
  }
}

static void add(void *sums, const void *terms, int64_t count) {
  for (int64_t i = 0; i < count; i += LANES) {
    element *sum = (element *)sums + i;
    store(sum, load(sum, count - i) + load((const element *)terms + i, count - i), count - i);
  }
}

const tiles CPU_VARIANT(TILES_NAME) = {
    .element_size = sizeof(element),
    .lanes = LANES,
    .panel_width = PANEL_WIDTH,
    .pack_left = pack_left,
    .copy = copy,
    .multiply = multiply,
    .multiply_by_dots = multiply_by_dots,
    .add = add,
};
