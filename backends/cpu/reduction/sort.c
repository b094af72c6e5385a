/* A stable sort of each lane by its keys: by insertion if it is short, and otherwise by radix. */
#include "indexing/pick.h"
#include "reduction/keys.h"
#include "reduction/lanes.h"
#include "runtime/pool.h"
#include "strided/convert.h"

enum { INSERTION_LIMIT = 32, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

typedef struct {
  int64_t *keys, *positions;
} sequence;

typedef struct {
  const tn_sort_args *args;
  int64_t pieces;
  int64_t *scratch; /* two sequences for each piece */
} sort_job;

static void insertion_sort(sequence items, int64_t count) {
  for (int64_t i = 1; i < count; i++) {
    int64_t key = items.keys[i], position = items.positions[i], place = i;
    for (; place > 0 && items.keys[place - 1] > key; place--) {
      items.keys[place] = items.keys[place - 1];
      items.positions[place] = items.positions[place - 1];
    }
    items.keys[place] = key;
    items.positions[place] = position;
  }
}

static void sort_by_digit(sequence to, sequence from, int64_t count, uint64_t least, int shift) {
  int64_t places[DIGITS] = {0};
  for (int64_t i = 0; i < count; i++) places[(from.keys[i] - least) >> shift & (DIGITS - 1)]++;
  for (int64_t digit = 0, total = 0; digit < DIGITS; digit++) {
    total += places[digit];
    places[digit] = total - places[digit];
  }
  for (int64_t i = 0; i < count; i++) {
    int64_t place = places[(from.keys[i] - least) >> shift & (DIGITS - 1)]++;
    to.keys[place] = from.keys[i];
    to.positions[place] = from.positions[i];
  }
}

/* Sorts by each key's distance from the least, with a pass for every digit in which those differ.
 * Returns whichever sequence holds the result. */
static sequence radix_sort(sequence items, sequence spare, int64_t count) {
  int64_t least = INT64_MAX;
  uint64_t used = 0;
  for (int64_t i = 0; i < count; i++) least = cpu_min(least, items.keys[i]);
  for (int64_t i = 0; i < count; i++) used |= (uint64_t)items.keys[i] - least;
  while (used) {
    int shift = __builtin_ctzll(used);
    sort_by_digit(spare, items, count, least, shift);
    used &= ~((uint64_t)(DIGITS - 1) << shift);
    sequence sorted = spare;
    spare = items;
    items = sorted;
  }
  return items;
}

static void sort_piece(void *context, int64_t piece) {
  const sort_job *job = context;
  const tn_operand *input = job->args->input, *values = job->args->values;
  const tn_operand *indices = job->args->indices;
  int64_t lanes = cpu_lane_count(input), length = input->shape[1], inner = input->shape[2];
  int64_t *scratch = job->scratch + 4 * piece * cpu_round_up(length, 4);
  cpu_ordering ordering = {.reversed = job->args->descending, .nan_first = job->args->descending};
  int64_t end = cpu_piece_begin(lanes, job->pieces, piece + 1);
  for (int64_t lane = cpu_piece_begin(lanes, job->pieces, piece); lane < end; lane++) {
    int64_t from = cpu_lane_offset(input, lane), to = cpu_lane_offset(values, lane);
    sequence items = {scratch, scratch + length};
    CPU_CHOOSE(cpu_keys)->make(items.keys, input, from, input->strides[1], length, ordering);
    for (int64_t i = 0; i < length; i++) items.positions[i] = i;
    if (length <= INSERTION_LIMIT) {
      insertion_sort(items, length);
    } else {
      items = radix_sort(items, (sequence){scratch + 2 * length, scratch + 3 * length}, length);
    }
    cpu_convert(TN_INT64, cpu_at(indices, to), inner, TN_INT64, items.positions, 1, length);
    cpu_indexed_row row = {
        .indexed = cpu_at(input, from),
        .scale = input->strides[1],
        .plain = cpu_at(values, to),
        .plain_stride = inner,
        .index = items.positions,
        .index_stride = 1,
        .length = length,
    };
    cpu_pick(input->dtype, &row);
  }
}

static tn_status sort(const tn_launch *launch, const void *arguments) {
  const tn_sort_args *args = arguments;
  int64_t length = args->input->shape[1];
  sort_job job = {args, cpu_piece_count(cpu_lane_count(args->input), cpu_grain(32 * length)), NULL};
  job.scratch = launch->scratch(launch, 4 * job.pieces * cpu_round_up(length, 4) * sizeof(int64_t));
  if (!job.scratch) return TN_ERROR_MEMORY;
  cpu_parallel(job.pieces, sort_piece, &job);
  return TN_OK;
}

const tn_kernel cpu_sort_kernels[] = {CPU_KERNEL("sort", sort, NULL), {0}};
