#include "io/torch/pickle.h"

#include <stdlib.h>
#include <tenon/checkpoint.h>

#include "runtime/call.h"
#include "runtime/closure.h"

/* The opcodes that protocols 2 to 5 write for data, under the names that Python gives them. */
enum {
  MARK = '(',
  EMPTY_TUPLE = ')',
  STOP = '.',
  POP = '0',
  POP_MARK = '1',
  BINBYTES = 'B',
  SHORT_BINBYTES = 'C',
  BINFLOAT = 'G',
  BININT = 'J',
  BININT1 = 'K',
  BININT2 = 'M',
  NONE = 'N',
  BINPERSID = 'Q',
  REDUCE = 'R',
  BINSTRING = 'T',
  SHORT_BINSTRING = 'U',
  BINUNICODE = 'X',
  EMPTY_LIST = ']',
  APPEND = 'a',
  BUILD = 'b',
  GLOBAL = 'c',
  APPENDS = 'e',
  BINGET = 'h',
  LONG_BINGET = 'j',
  BINPUT = 'q',
  LONG_BINPUT = 'r',
  SETITEM = 's',
  TUPLE = 't',
  SETITEMS = 'u',
  EMPTY_DICT = '}',
  PROTO = 0x80,
  NEWOBJ = 0x81,
  TUPLE1 = 0x85,
  TUPLE2 = 0x86,
  TUPLE3 = 0x87,
  NEWTRUE = 0x88,
  NEWFALSE = 0x89,
  LONG1 = 0x8a,
  LONG4 = 0x8b,
  SHORT_BINUNICODE = 0x8c,
  BINUNICODE8 = 0x8d,
  BINBYTES8 = 0x8e,
  EMPTY_SET = 0x8f,
  ADDITEMS = 0x90,
  FROZENSET = 0x91,
  STACK_GLOBAL = 0x93,
  MEMOIZE = 0x94,
  FRAME = 0x95,
  BYTEARRAY8 = 0x96,
};

enum { OLDEST_PROTOCOL = 2, NEWEST_PROTOCOL = 5 };

/* Each makes one value at most. */
enum { MOST_OPCODES = TN_MAX_FILE_VALUES };

struct machine {
  struct byte_span input;
  int64_t position, opcode_position;
  global_finder find_global;
  VECTOR(struct pickled *) stack, memo;
  VECTOR(int64_t) marks; /* heights of the stack */
  struct pickled *last_made;
};

static void free_machine(void *user) {
  struct machine *machine = user;
  while (machine->last_made) {
    struct pickled *value = machine->last_made;
    machine->last_made = value->made_before;
    free((void *)value->items.at);
    free(value);
  }
  free((void *)machine->stack.at);
  free((void *)machine->memo.at);
  free(machine->marks.at);
  free(machine);
}

static void *damaged(tn_context *cx, const struct machine *machine, const char *problem) {
  return fail(cx, TN_ERROR_IO, "the pickle is damaged at byte %" PRId64 ": %s",
              machine->opcode_position, problem);
}

/* Reading the input. After a failure each of these gives nothing, or 0. */

static struct byte_span take(tn_context *cx, struct machine *machine, uint64_t count) {
  if (count > (uint64_t)(machine->input.count - machine->position)) {
    damaged(cx, machine, "it ends too soon");
    count = 0;
  }
  machine->position += (int64_t)count;
  return (struct byte_span){machine->input.at + machine->position - count, (int64_t)count};
}

static uint64_t little_endian(struct byte_span bytes) {
  uint64_t number = 0;
  memcpy(&number, bytes.at, (size_t)bytes.count);
  return number;
}

static uint64_t take_number(tn_context *cx, struct machine *machine, int width) {
  return little_endian(take(cx, machine, (uint64_t)width));
}

/* Bytes that follow their own count. */
static struct byte_span take_counted(tn_context *cx, struct machine *machine, int width) {
  return take(cx, machine, take_number(cx, machine, width));
}

static struct byte_span take_line(tn_context *cx, struct machine *machine) {
  const char *start = machine->input.at + machine->position;
  const char *end = memchr(start, '\n', (size_t)(machine->input.count - machine->position));
  struct byte_span line = take(cx, machine, end ? (uint64_t)(end - start) : UINT64_MAX);
  take(cx, machine, 1);
  return line;
}

/* The stack. What lies below the last mark is out of reach until that mark is taken. */

static int64_t floor_of(const struct machine *machine) {
  return machine->marks.count > 0 ? machine->marks.at[machine->marks.count - 1] : 0;
}

/* Where the top `count` values start. */
static int64_t top_values(tn_context *cx, const struct machine *machine, int64_t count) {
  int64_t start = machine->stack.count - count;
  if (start < floor_of(machine)) damaged(cx, machine, "an operand is missing");
  return start;
}

/* Takes the last mark, and says where the values above it start. */
static int64_t marked_values(tn_context *cx, struct machine *machine) {
  if (machine->marks.count > 0) return machine->marks.at[--machine->marks.count];
  damaged(cx, machine, "a mark is missing");
  return 0;
}

static struct pickled *top(tn_context *cx, const struct machine *machine) {
  int64_t position = top_values(cx, machine, 1);
  return failed(cx) ? NULL : machine->stack.at[position];
}

static struct pickled *pop(tn_context *cx, struct machine *machine) {
  struct pickled *value = top(cx, machine);
  if (value) machine->stack.count--;
  return value;
}

static struct pickled *make(tn_context *cx, struct machine *machine, struct pickled contents) {
  struct pickled *value = heap_allocate(cx, 1, sizeof *value);
  if (!value) return NULL;
  *value = contents;
  value->made_before = machine->last_made;
  machine->last_made = value;
  return value;
}

static void push(tn_context *cx, struct machine *machine, struct pickled *value) {
  if (!failed(cx) && RESERVE(cx, &machine->stack, 1)) {
    machine->stack.at[machine->stack.count++] = value;
  }
}

#define PUSH_NEW(cx, machine, ...) \
  push(cx, machine, make(cx, machine, (struct pickled){__VA_ARGS__}))

static void push_unsigned(tn_context *cx, struct machine *machine, int width) {
  PUSH_NEW(cx, machine, PICKLED_INT, .integer = (int64_t)take_number(cx, machine, width));
}

static void push_bytes(tn_context *cx, struct machine *machine, enum pickled_kind kind, int width) {
  PUSH_NEW(cx, machine, kind, .bytes = take_counted(cx, machine, width));
}

static void push_long(tn_context *cx, struct machine *machine, struct byte_span bytes) {
  if (bytes.count > 8) {
    PUSH_NEW(cx, machine, PICKLED_LONG, .bytes = bytes);
    return;
  }
  uint64_t bits = little_endian(bytes);
  bool negative = bytes.count > 0 && (bytes.at[bytes.count - 1] & 0x80);
  if (negative && bytes.count < 8) bits |= UINT64_MAX << (8 * bytes.count);
  PUSH_NEW(cx, machine, PICKLED_INT, .integer = (int64_t)bits);
}

/* Moves the values from `start` up into a container. */
static void move_into(tn_context *cx, struct machine *machine, struct pickled *container,
                      int64_t start) {
  if (failed(cx)) return;
  int64_t count = machine->stack.count - start;
  if (count == 0 || !RESERVE(cx, &container->items, count)) return;
  memcpy((void *)(container->items.at + container->items.count),
         (void *)(machine->stack.at + start), (size_t)count * sizeof(struct pickled *));
  container->items.count += count;
  machine->stack.count = start;
}

/* Replaces the values from `start` up with a new container of them. */
static void gather(tn_context *cx, struct machine *machine, enum pickled_kind kind, int64_t start) {
  struct pickled *container = make(cx, machine, (struct pickled){kind});
  if (!container) return;
  container->items.capacity = machine->stack.count - start; /* most never grow */
  container->items.at = heap_allocate(cx, container->items.capacity, sizeof(struct pickled *));
  move_into(cx, machine, container, start);
  push(cx, machine, container);
}

/* Adds the values from `start` up to the container that lies under them. */
static void add(tn_context *cx, struct machine *machine, int64_t start, bool as_pairs) {
  if (failed(cx)) return;
  struct pickled *target = start > floor_of(machine) ? machine->stack.at[start - 1] : NULL;
  bool fits = target && (target->kind == (as_pairs ? PICKLED_DICT : PICKLED_LIST) ||
                         (target->kind == PICKLED_CALL &&
                          (target->items.count == 0 || target->has_pairs == as_pairs)));
  if (!fits) {
    damaged(cx, machine, "items are added to something that cannot hold them");
  } else if (as_pairs && (machine->stack.count - start) % 2 != 0) {
    damaged(cx, machine, "a key has no value");
  } else {
    target->has_pairs = as_pairs;
    move_into(cx, machine, target, start);
  }
}

/* A pickler numbers the memo in order, so a number far ahead is no reason to make room. */
static void remember(tn_context *cx, struct machine *machine, uint64_t number) {
  struct pickled *value = top(cx, machine);
  if (number > (uint64_t)machine->memo.count + 1) damaged(cx, machine, "its memo skips numbers");
  if (failed(cx) || !RESERVE(cx, &machine->memo, 2)) return;
  while ((uint64_t)machine->memo.count <= number) machine->memo.at[machine->memo.count++] = NULL;
  machine->memo.at[number] = value;
}

static struct pickled *recall(tn_context *cx, const struct machine *machine, uint64_t number) {
  struct pickled *value = number < (uint64_t)machine->memo.count ? machine->memo.at[number] : NULL;
  return value ? value : damaged(cx, machine, "it refers to a value that is not in its memo");
}

static void push_global(tn_context *cx, struct machine *machine, struct byte_span module,
                        struct byte_span name) {
  if (failed(cx)) return;
  PUSH_NEW(cx, machine, PICKLED_GLOBAL, .global = machine->find_global(cx, module, name));
}

static void global_from_lines(tn_context *cx, struct machine *machine) {
  struct byte_span module = take_line(cx, machine);
  push_global(cx, machine, module, take_line(cx, machine));
}

static void global_from_stack(tn_context *cx, struct machine *machine) {
  const struct pickled *name = pop(cx, machine), *module = pop(cx, machine);
  if (module && name && module->kind == PICKLED_TEXT && name->kind == PICKLED_TEXT) {
    push_global(cx, machine, module->bytes, name->bytes);
  } else {
    damaged(cx, machine, "a global's name is not text");
  }
}

static void note_call(tn_context *cx, struct machine *machine) {
  struct pickled *arguments = pop(cx, machine), *callee = pop(cx, machine);
  if (callee && arguments && callee->kind == PICKLED_GLOBAL && arguments->kind == PICKLED_TUPLE) {
    PUSH_NEW(cx, machine, PICKLED_CALL, .global = callee->global, .arguments = arguments);
  } else {
    damaged(cx, machine, "a call is not of a global with a tuple");
  }
}

static void note_state(tn_context *cx, struct machine *machine) {
  struct pickled *state = pop(cx, machine), *target = top(cx, machine);
  if (target && target->kind == PICKLED_CALL) {
    target->state = state;
  } else {
    damaged(cx, machine, "a state is given to something that is not an object");
  }
}

static double take_float(tn_context *cx, struct machine *machine) {
  uint64_t bits = __builtin_bswap64(take_number(cx, machine, 8));
  double real = 0;
  memcpy(&real, &bits, sizeof real);
  return real;
}

static void step(tn_context *cx, struct machine *machine, uint8_t opcode) {
  /* clang-format off */
  switch (opcode) {
    case NONE: PUSH_NEW(cx, machine, PICKLED_NONE); break;
    case NEWTRUE: PUSH_NEW(cx, machine, PICKLED_BOOL, .integer = 1); break;
    case NEWFALSE: PUSH_NEW(cx, machine, PICKLED_BOOL, .integer = 0); break;
    case BININT1: push_unsigned(cx, machine, 1); break;
    case BININT2: push_unsigned(cx, machine, 2); break;
    case BININT: push_long(cx, machine, take(cx, machine, 4)); break;
    case LONG1: push_long(cx, machine, take_counted(cx, machine, 1)); break;
    case LONG4: push_long(cx, machine, take_counted(cx, machine, 4)); break;
    case BINFLOAT: PUSH_NEW(cx, machine, PICKLED_FLOAT, .real = take_float(cx, machine)); break;

    case SHORT_BINUNICODE: case SHORT_BINSTRING: push_bytes(cx, machine, PICKLED_TEXT, 1); break;
    case BINUNICODE: case BINSTRING: push_bytes(cx, machine, PICKLED_TEXT, 4); break;
    case BINUNICODE8: push_bytes(cx, machine, PICKLED_TEXT, 8); break;
    case SHORT_BINBYTES: push_bytes(cx, machine, PICKLED_BYTES, 1); break;
    case BINBYTES: push_bytes(cx, machine, PICKLED_BYTES, 4); break;
    case BINBYTES8: case BYTEARRAY8: push_bytes(cx, machine, PICKLED_BYTES, 8); break;

    case EMPTY_TUPLE: PUSH_NEW(cx, machine, PICKLED_TUPLE); break;
    case EMPTY_LIST: case EMPTY_SET: PUSH_NEW(cx, machine, PICKLED_LIST); break;
    case EMPTY_DICT: PUSH_NEW(cx, machine, PICKLED_DICT, .has_pairs = true); break;
    case TUPLE1: gather(cx, machine, PICKLED_TUPLE, top_values(cx, machine, 1)); break;
    case TUPLE2: gather(cx, machine, PICKLED_TUPLE, top_values(cx, machine, 2)); break;
    case TUPLE3: gather(cx, machine, PICKLED_TUPLE, top_values(cx, machine, 3)); break;
    case TUPLE: gather(cx, machine, PICKLED_TUPLE, marked_values(cx, machine)); break;
    case FROZENSET: gather(cx, machine, PICKLED_LIST, marked_values(cx, machine)); break;
    case APPEND: add(cx, machine, top_values(cx, machine, 1), false); break;
    case APPENDS: case ADDITEMS: add(cx, machine, marked_values(cx, machine), false); break;
    case SETITEM: add(cx, machine, top_values(cx, machine, 2), true); break;
    case SETITEMS: add(cx, machine, marked_values(cx, machine), true); break;

    case MARK: (void)PUSH(cx, &machine->marks, machine->stack.count); break;
    case POP: pop(cx, machine); break;
    case POP_MARK: machine->stack.count = marked_values(cx, machine); break;
    case BINPUT: remember(cx, machine, take_number(cx, machine, 1)); break;
    case LONG_BINPUT: remember(cx, machine, take_number(cx, machine, 4)); break;
    case MEMOIZE: remember(cx, machine, (uint64_t)machine->memo.count); break;
    case BINGET: push(cx, machine, recall(cx, machine, take_number(cx, machine, 1))); break;
    case LONG_BINGET: push(cx, machine, recall(cx, machine, take_number(cx, machine, 4))); break;

    case GLOBAL: global_from_lines(cx, machine); break;
    case STACK_GLOBAL: global_from_stack(cx, machine); break;
    case REDUCE: case NEWOBJ: note_call(cx, machine); break;
    case BUILD: note_state(cx, machine); break;
    case BINPERSID: PUSH_NEW(cx, machine, PICKLED_PERSISTENT, .arguments = pop(cx, machine)); break;
    case FRAME: take(cx, machine, 8); break; /* only a hint for buffering */
    /* clang-format on */
    default:
      store_error(cx, TN_ERROR_IO,
                  "byte %" PRId64
                  " of the pickle is the opcode 0x%02x, which plain data never needs",
                  machine->opcode_position, opcode);
  }
}

static void read_protocol(tn_context *cx, struct machine *machine) {
  bool announced = take_number(cx, machine, 1) == PROTO;
  uint64_t protocol = take_number(cx, machine, 1);
  if (!announced || protocol < OLDEST_PROTOCOL || protocol > NEWEST_PROTOCOL) {
    store_error(cx, TN_ERROR_UNSUPPORTED,
                "the pickle's protocol is not one of %d to %d; save with the default protocol",
                OLDEST_PROTOCOL, NEWEST_PROTOCOL);
  }
}

struct pickled *unpickle(tn_context *cx, struct byte_span input, global_finder find_global) {
  struct machine *machine = heap_zeros(cx, 1, sizeof *machine);
  if (!machine || !closure_new(cx, NULL, machine, free_machine)) return NULL;
  machine->input = input;
  machine->find_global = find_global;
  read_protocol(cx, machine);
  for (int64_t steps = 0; !failed(cx); steps++) {
    if (steps == MOST_OPCODES) {
      return fail(cx, TN_ERROR_UNSUPPORTED, "the pickle is over the limit of %d opcodes",
                  MOST_OPCODES);
    }
    machine->opcode_position = machine->position;
    uint8_t opcode = (uint8_t)take_number(cx, machine, 1);
    if (opcode == STOP) return top(cx, machine);
    step(cx, machine, opcode);
  }
  return NULL;
}
