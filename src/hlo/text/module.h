/* An HLO module as it is written. Attributes stay text until an op that knows them reads them. */
#pragma once
#include "base/hash.h"
#include "hlo/text/type.h"

typedef struct ts_hlo_attribute {
    ts_span key, value;
} ts_hlo_attribute;

typedef struct ts_hlo_op {
    ts_span name, opcode;
    ts_span literal; /* What a constant or parameter has in place of operands. */
    int line, column;
    ts_hlo_type type;
    int32_t first_operand, operand_count; /* Into the module's lists. */
    int32_t first_attribute, attribute_count;
} ts_hlo_op;

/** Its ops are consecutive, and each comes after its operands. */
typedef struct ts_hlo_computation {
    ts_span name;
    int32_t first_op, op_count;
    int32_t root;
    int32_t parameter_count;
} ts_hlo_computation;

typedef struct ts_hlo_module {
    ts_hlo_source source;
    int32_t partitions, replicas;
    bool compiled; /* It has been through a backend, which may have widened its dtypes. */
    TS_LIST(ts_hlo_computation) computations;
    TS_LIST(ts_hlo_op) ops;
    TS_LIST(int32_t) operands; /* Ops by number. */
    TS_LIST(ts_hlo_attribute) attributes;
    ts_map *computation_named;
    int32_t entry;
} ts_hlo_module;

/** Empty if the op lacks the attribute. */
ts_span ts_hlo_attribute_text(const ts_hlo_module *module, const ts_hlo_op *op, const char *key);

/** The op_name in an op's metadata; empty if there is none. */
ts_span ts_hlo_source_name(const ts_hlo_module *module, const ts_hlo_op *op);
