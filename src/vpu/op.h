/* The vector unit: every local op but a product. Kinds mean what they do in HLO. */
#pragma once
#include "tensor/shape.h"

typedef enum ts_scalar_kind {
    TS_SCALAR_INPUT,
    TS_SCALAR_CONSTANT,
    /* One operand. */
    TS_SCALAR_CONVERT,
    TS_SCALAR_BITCAST,
    TS_SCALAR_NEGATE,
    TS_SCALAR_ABS,
    TS_SCALAR_SIGN,
    TS_SCALAR_FLOOR,
    TS_SCALAR_CEIL,
    TS_SCALAR_ROUND_EVEN,
    TS_SCALAR_ROUND_AWAY,
    TS_SCALAR_EXP,
    TS_SCALAR_EXPM1,
    TS_SCALAR_LOG,
    TS_SCALAR_LOG1P,
    TS_SCALAR_LOGISTIC,
    TS_SCALAR_TANH,
    TS_SCALAR_ERF,
    TS_SCALAR_SQRT,
    TS_SCALAR_RSQRT,
    TS_SCALAR_CBRT,
    TS_SCALAR_SINE,
    TS_SCALAR_COSINE,
    TS_SCALAR_TAN,
    TS_SCALAR_IS_FINITE,
    TS_SCALAR_NOT,
    TS_SCALAR_POPCOUNT,
    TS_SCALAR_LEADING_ZEROS,
    /* Two. */
    TS_SCALAR_ADD,
    TS_SCALAR_SUBTRACT,
    TS_SCALAR_MULTIPLY,
    TS_SCALAR_DIVIDE,
    TS_SCALAR_REMAINDER,
    TS_SCALAR_POWER,
    TS_SCALAR_ATAN2,
    TS_SCALAR_MAXIMUM,
    TS_SCALAR_MINIMUM,
    TS_SCALAR_AND,
    TS_SCALAR_OR,
    TS_SCALAR_XOR,
    TS_SCALAR_SHIFT_LEFT,
    TS_SCALAR_SHIFT_RIGHT_LOGICAL,
    TS_SCALAR_SHIFT_RIGHT_ARITHMETIC,
    TS_SCALAR_EQUAL,
    TS_SCALAR_NOT_EQUAL,
    TS_SCALAR_LESS,
    TS_SCALAR_LESS_EQUAL,
    TS_SCALAR_GREATER,
    TS_SCALAR_GREATER_EQUAL,
    /* Three. */
    TS_SCALAR_SELECT, /* Predicate, if true, if false. */
    TS_SCALAR_CLAMP,  /* Least, value, most. */
    TS_SCALAR_KIND_COUNT,
} ts_scalar_kind;

/** Its result is rounded to `dtype`. */
typedef struct ts_term {
    ts_scalar_kind kind;
    ts_dtype dtype;
    int32_t operands[3]; /* Earlier terms; of an input, operands[0] is its number. */
    uint64_t bits;       /* A constant, as the host stores its dtype, in the low bytes. */
    bool total_order;    /* A comparison that orders -0 and NaN too. */
} ts_term;

/** A function of scalars, as terms in order of evaluation. */
typedef struct ts_formula {
    int32_t term_count;
    const ts_term *terms;
    int32_t result_count;
    const int32_t *results;
} ts_formula;

/* A formula's inputs are, as in HLO: for a reduction or scatter, the n running values and then the
 * n new ones; for a sort, inputs 2i and 2i + 1 are two elements of array i. A reduction whose
 * formula is one add, multiply, maximum, minimum, and or or keeps its total in 64 bits, and its
 * input may then be narrower than its output. */
typedef enum ts_vector_kind {
    TS_VECTOR_MAP,            /* Output r is result r of `formula`; inputs are read by `views`. */
    TS_VECTOR_IOTA,           /* Along `dim`. */
    TS_VECTOR_CONCATENATE,    /* Along `dim`. */
    TS_VECTOR_PAD,            /* Input, scalar. Uses pad_low, pad_high and base_dilation. */
    TS_VECTOR_DYNAMIC_SLICE,  /* Input, then a scalar start for each dimension. */
    TS_VECTOR_DYNAMIC_UPDATE, /* Input, update, then the starts. */
    TS_VECTOR_REDUCE,         /* n inputs, then n initial scalars; over `dim_mask`. */
    TS_VECTOR_REDUCE_WINDOW,  /* The same, over `window`. */
    TS_VECTOR_SELECT_SCATTER, /* Input, source, initial scalar; `chooser` and `formula`. */
    TS_VECTOR_GATHER,         /* Input, indices. */
    TS_VECTOR_SCATTER,        /* n inputs, indices, n updates; combined by `formula`. */
    TS_VECTOR_SORT,           /* Stable, along `dim`; `formula` is "less than". */
    TS_VECTOR_TOP_K,          /* Along the last dimension; gives values and int32 indices. */
    TS_VECTOR_PATCHES,        /* im2col: the input's dimensions become counts of `window`s, and the
                                 output has one more at the end, over a window's elements in
                                 row-major order. Padding reads as zero. */
    TS_VECTOR_KIND_COUNT,
} ts_vector_kind;

/** Output index i reads the input's element offset + sum of i[d] * strides[d]. This is how
 *  broadcast, transpose, slice and reverse are written. */
typedef struct ts_view {
    int64_t offset;
    int64_t strides[TS_MAX_RANK];
} ts_view;

typedef struct ts_window_dim {
    int64_t size, stride;
    int64_t pad_low, pad_high;              /* May be negative. */
    int64_t base_dilation, window_dilation; /* 1 for none. */
} ts_window_dim;

typedef struct ts_dim_list {
    int count;
    int dims[TS_MAX_RANK];
} ts_dim_list;

/** HLO's dimension numbers, under their names for gather and for scatter. */
typedef struct ts_indexing {
    ts_dim_list window_dims;    /* offset_dims, update_window_dims */
    ts_dim_list collapsed_dims; /* collapsed_slice_dims, inserted_window_dims */
    ts_dim_list index_map;      /* start_index_map, scatter_dims_to_operand_dims */
    ts_dim_list operand_batch_dims;
    ts_dim_list index_batch_dims;
    int index_vector_dim;
    int64_t slice_sizes[TS_MAX_RANK]; /* Of a gather. */
} ts_indexing;

typedef struct ts_vector_op {
    ts_vector_kind kind;
    ts_formula formula;
    ts_formula chooser;
    const ts_view *views; /* One for each input; null if all have the output's shape. */
    int dim;
    uint32_t dim_mask;
    bool smallest;               /* Top-k takes the smallest. */
    const ts_window_dim *window; /* One for each dimension of the input. */
    const ts_indexing *indexing;
} ts_vector_op;

/** One device's arrays. Only dtypes and shapes are needed to count work. */
typedef struct ts_vector_arrays {
    int32_t input_count, output_count;
    const ts_array *inputs;
    const ts_array *outputs;
} ts_vector_arrays;

/** Fills the outputs. Whoever built the op has checked its shapes and dtypes; indices in data are
 *  clamped or dropped as in HLO. The bits depend on neither threads nor processor. Temporaries come
 *  from `scratch`, and are freed. */
void ts_vector_run(ts_arena *scratch, const ts_vector_op *op, const ts_vector_arrays *arrays,
                   int threads);

/** Recomputes a sample of the outputs, chosen by `seed`, in independent float64 arithmetic. */
bool ts_vector_check(ts_arena *scratch, const ts_vector_op *op, const ts_vector_arrays *arrays,
                     uint64_t seed);

/** Whether a scalar kind is defined on operands of this dtype. */
bool ts_scalar_accepts(ts_scalar_kind kind, ts_dtype operand_dtype);

/** Scalar operations that the modelled vector unit performs. */
double ts_vector_operations(const ts_vector_op *op, const ts_vector_arrays *arrays);
