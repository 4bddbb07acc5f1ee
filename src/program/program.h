/* One SPMD list of instructions on shards: what job files and HLO both become. Loops are unrolled.
 * Each value is written by one instruction, or by several whose `only` sets are disjoint. */
#pragma once
#include "collective/exchange.h"
#include "mxu/product.h"
#include "tensor/npy.h"
#include "vpu/op.h"

enum {
    TS_MAX_INSTRUCTIONS = 2000000,
};

/** An array of the same shape on every device. */
typedef struct ts_value {
    const char *name;
    ts_dtype dtype;
    ts_shape shape;
    bool fused; /* Stays on the chip between two ops of one kernel: no HBM space, time or launch. */
} ts_value;

/** A value seen as the shards of a global tensor. */
typedef struct ts_tensor {
    const char *name;
    int32_t value;
    ts_shape shape;
    ts_sharding sharding;
    ts_where where;
    int32_t layers; /* In a program's `tensors`: how many share the name, or 0 for just this. */
} ts_tensor;

typedef enum ts_source_kind {
    TS_SOURCE_RANDOM,
    TS_SOURCE_CONSTANT,
    TS_SOURCE_FILE,
} ts_source_kind;

/** A tensor that is in HBM at time zero. */
typedef struct ts_input {
    ts_tensor tensor;
    ts_source_kind source;
    uint64_t seed;
    double amount; /* The random values' scale, or the constant. */
    const ts_npy *file;
    int32_t layer; /* Along the file's first dimension, if it has one more than the tensor. */
    bool donated;  /* Its HBM is free after its last use; otherwise it stays to the end. */
} ts_input;

typedef enum ts_opcode {
    /* Local. */
    TS_OP_PRODUCT,
    TS_OP_VECTOR,
    TS_OP_ATTENTION,
    TS_OP_ALIAS,      /* The input's bytes under another shape or dtype; free. */
    TS_OP_TAKE_SHARD, /* This position's part of the input under `sharding`. */
    TS_OP_CONSTANT,   /* Free. */
    TS_OP_COST,       /* Only takes time. It has no values, so `run` refuses one with outputs. */
    TS_OP_INFEED,     /* The input, after it has crossed PCIe. */
    TS_OP_OUTFEED,
    /* Between devices. */
    TS_OP_COLLECTIVE,  /* One input and one output; a barrier has neither. */
    TS_OP_SEND,        /* One input. */
    TS_OP_RECEIVE,     /* One output: the peer's next send of this shape and dtype. */
    TS_OP_REMOTE_COPY, /* Writes inputs[0] over the peer's inputs[1], in place and at any time. */
    TS_OP_SIGNAL,
    TS_OP_WAIT,
    TS_OPCODE_COUNT,
} ts_opcode;

extern const char *const ts_opcode_names[TS_OPCODE_COUNT];

typedef struct ts_constant {
    const void *data;
    bool by_position; /* `data` holds one array for each position. */
    const ts_groups
        *groups; /* With `by_position`: only one for each member of these. May be null. */
} ts_constant;

/** Which of its arrays a position has. */
static inline size_t ts_constant_index(const ts_constant *constant, int32_t position)
{
    const ts_groups *groups = constant->groups;
    return (size_t)(!constant->by_position ? 0
                    : groups               ? groups->slot_of[position] % groups->size
                                           : position);
}

/** Pieces are cut from the input along split_dim (reduce_scatter, all_to_all) and joined in the
 *  output along concat_dim (all_gather, all_to_all). */
typedef struct ts_collective {
    const ts_exchange *exchange;
    int split_dim, concat_dim;
} ts_collective;

/** softmax(q k' * scale) v. q is [batch, queries, heads, depth]; k and v are [batch, keys, heads or
 *  a divisor of them, depth]. */
typedef struct ts_attention {
    double scale;
    bool causal;
    ts_precision precision;
} ts_attention;

/** Send, receive, remote_copy, signal and wait. Semaphores are numbered; -1 is none. */
typedef struct ts_transfer {
    const int32_t *peer_of; /* For each position; -1 makes the instruction do nothing there. */
    bool rendezvous;        /* The send waits for its receive. */
    int32_t semaphore;      /* The peer's, raised on arrival; of a wait, the device's own. */
    int32_t sent_semaphore; /* remote_copy: the sender's, raised once the source has been read. */
    int64_t amount;         /* signal, wait. A remote_copy raises both by its bytes. */
} ts_transfer;

/** What a local instruction costs one device. */
typedef struct ts_cost {
    int64_t time_ps;
    int64_t mxu_ps, vector_ps, hbm_ps; /* They overlap within time_ps. */
    int64_t mxu_cycles;
    double flops;        /* Useful ones; 2mnk for a product. */
    double padded_flops; /* With the zeros that fill tiles. */
    double peak_flops_per_s;
    int64_t hbm_bytes;
    bool from_host, to_host; /* A feed and the product beside it share TPU v1's pipeline. */
} ts_cost;

/** A map whose added error a run measures. Its second input is the scale. */
typedef enum ts_loss {
    TS_LOSS_NONE,
    TS_LOSS_QUANTIZE,   /* The output times the scale should be the input. */
    TS_LOSS_DEQUANTIZE, /* The input times the scale should be the output. */
} ts_loss;

typedef struct ts_instruction {
    ts_opcode opcode;
    int32_t step;       /* Into the program's steps. */
    const char *reason; /* Why the planner or importer put it here, or null. */
    const bool *only;   /* For each position, whether it executes this; null for all. */
    bool recomputed;    /* Repeats an earlier one, to save HBM. */
    int32_t replicas;   /* So many other devices do the same arithmetic on the same values. */
    ts_loss loss;
    int32_t input_count, output_count;
    const int32_t *inputs;
    const int32_t *outputs;
    union {
        const ts_product *product;
        const ts_vector_op *vector;
        const ts_attention *attention;
        const ts_sharding *sharding;
        ts_constant constant;
        ts_collective collective;
        const ts_transfer *transfer;
    };
    ts_cost cost; /* Filled by ts_program_price; for TS_OP_COST, flops and hbm_bytes are given. */
} ts_instruction;

/** A step as the user wrote it, or an op of their JAX program. All rounds of a loop share one. */
typedef struct ts_step {
    const char *op;   /* "matmul" */
    const char *name; /* Its output, or its JAX source name. */
    ts_where where;
} ts_step;

/** Something that the user should know, though the job runs. */
typedef struct ts_note {
    bool warning;
    ts_where where;
    const char *text;
} ts_note;

typedef struct ts_program {
    ts_arena *arena;
    const ts_machine *machine;
    ts_catalog *catalog;
    TS_LIST(ts_value) values;
    TS_LIST(ts_instruction) instructions;
    TS_LIST(ts_step) steps;
    TS_LIST(ts_input) inputs;
    TS_LIST(ts_tensor) outputs;
    TS_LIST(ts_tensor) tensors; /* Every name's last meaning, for reports. */
    TS_LIST(const char *) semaphores;
    TS_LIST(ts_note) notes;
    bool depends_on_planner;
} ts_program;

ts_program *ts_program_create(ts_arena *arena, const ts_machine *machine);
int32_t ts_program_add_value(ts_program *program, const char *name, ts_dtype dtype,
                             const ts_shape *shape);
int32_t ts_program_add_step(ts_program *program, const char *op, const char *name, ts_where where);

/** Appends an instruction, copying its lists of values. Fails past TS_MAX_INSTRUCTIONS. */
ts_status ts_program_add(ts_program *program, const ts_instruction *instruction, ts_error *err);

/** Adds a note, unless the same one is there. */
void ts_program_note(ts_program *program, bool warning, ts_where where, const char *text);

/** A value's dtype and shape, with no data. */
ts_array ts_program_array(const ts_program *program, int32_t value);

/** Its inputs, and then its outputs. */
static inline int32_t ts_instruction_value(const ts_instruction *instruction, int32_t index)
{
    return index < instruction->input_count
               ? instruction->inputs[index]
               : instruction->outputs[index - instruction->input_count];
}

static inline bool ts_executes(const ts_instruction *instruction, int32_t position)
{
    return !instruction->only || instruction->only[position];
}

int32_t ts_executing_devices(const ts_machine *machine, const ts_instruction *instruction);

static inline bool ts_is_local(ts_opcode opcode)
{
    return opcode < TS_OP_COLLECTIVE;
}

/** For each value, the last instruction that names it, or -1; the instruction count for outputs. */
int32_t *ts_program_last_uses(ts_arena *arena, const ts_program *program);
