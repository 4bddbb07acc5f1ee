#include "hlo/text/module.h"
#include "base/file.h"
#include "base/text.h"
#include "hlo/import.h"

enum {
    MAX_FILE_BYTES = 1 << 30,
    MAX_DEVICES = 1 << 24,
};

typedef struct parser {
    ts_arena *arena;
    ts_hlo_module *module;
    ts_scanner scan;
    ts_map *op_named; /* The latest op of each name. */
    int line;
    const char *line_start, *counted_to;
} parser;

ts_span ts_hlo_attribute_text(const ts_hlo_module *module, const ts_hlo_op *op, const char *key)
{
    for (int32_t i = 0; i < op->attribute_count; i++) {
        const ts_hlo_attribute *attribute = &module->attributes.items[op->first_attribute + i];
        if (ts_span_is(attribute->key, key))
            return attribute->value;
    }
    return (ts_span){"", 0};
}

ts_span ts_hlo_source_name(const ts_hlo_module *module, const ts_hlo_op *op)
{
    static const char key[] = "op_name=\"";
    const int32_t key_length = sizeof key - 1;
    const ts_span metadata = ts_hlo_attribute_text(module, op, "metadata");
    for (int32_t start = key_length; start < metadata.length; start++) {
        if (memcmp(metadata.chars + start - key_length, key, (size_t)key_length) != 0)
            continue;
        int32_t end = start;
        while (end < metadata.length - 1 && metadata.chars[end] != '"')
            end += metadata.chars[end] == '\\' ? 2 : 1;
        return (ts_span){metadata.chars + start, end - start};
    }
    return (ts_span){"", 0};
}

static ts_status parse_name(ts_scanner *scan, const char *what, ts_span *name)
{
    *name = ts_scan_name(scan);
    return name->length > 0 ? TS_OK : ts_scan_expected(scan, what);
}

static ts_status parse_attributes(parser *p, ts_hlo_op *op)
{
    op->first_attribute = p->module->attributes.count;
    while (ts_scan_take(&p->scan, ",")) {
        ts_hlo_attribute attribute;
        TS_TRY(parse_name(&p->scan, "an attribute's name", &attribute.key));
        TS_TRY(ts_scan_expect(&p->scan, "="));
        TS_TRY(ts_scan_balanced(&p->scan, &attribute.value));
        TS_PUSH(p->arena, p->module->attributes) = attribute;
        op->attribute_count++;
    }
    return TS_OK;
}

static ts_status parse_operand(parser *p, const ts_hlo_computation *computation)
{
    ts_scanner *scan = &p->scan;
    ts_span name = ts_scan_name(scan);
    /* Older text repeats each operand's type. */
    if (*scan->at == '[' || (name.length == 0 && *scan->at == '(')) {
        ts_hlo_type repeated;
        scan->at = name.chars;
        TS_TRY(ts_hlo_scan_type(p->arena, scan, &repeated));
        name = ts_scan_name(scan);
    }
    if (name.length == 0 || scan->at == scan->end)
        return ts_scan_expected(scan, "an operand");
    const int64_t number = ts_map_find(p->op_named, name.chars, (size_t)name.length);
    if (number < computation->first_op) {
        scan->at = name.chars;
        return ts_scan_fail(scan, "'%.*s' is not defined above this line in its computation",
                            TS_SHOW_SPAN(name));
    }
    TS_PUSH(p->arena, p->module->operands) = (int32_t)number;
    return TS_OK;
}

static ts_status parse_operands(parser *p, const ts_hlo_computation *computation, ts_hlo_op *op)
{
    TS_TRY(ts_scan_expect(&p->scan, "("));
    op->first_operand = p->module->operands.count;
    if (ts_span_is(op->opcode, "constant") || ts_span_is(op->opcode, "parameter")) {
        TS_TRY(ts_scan_balanced(&p->scan, &op->literal));
    } else if (ts_scan_peek(&p->scan) != ')') {
        do {
            TS_TRY(parse_operand(p, computation));
            op->operand_count++;
        } while (ts_scan_take(&p->scan, ","));
    }
    return ts_scan_expect(&p->scan, ")");
}

static void locate(parser *p, ts_hlo_op *op)
{
    const char *at = p->scan.at, *newline;
    while ((newline = memchr(p->counted_to, '\n', (size_t)(at - p->counted_to)))) {
        p->line++;
        p->line_start = p->counted_to = newline + 1;
    }
    p->counted_to = at;
    op->line = p->line;
    op->column = (int)(at - p->line_start) + 1;
}

static ts_status parse_op(parser *p, ts_hlo_computation *computation)
{
    ts_scanner *scan = &p->scan;
    const int32_t number = p->module->ops.count;
    ts_hlo_op op = {0};
    locate(p, &op);
    if (ts_scan_take(scan, "ROOT ")) {
        if (computation->root >= 0)
            return ts_scan_fail(scan, "this computation already has a ROOT");
        computation->root = number;
    }
    TS_TRY(parse_name(scan, "an instruction or '}'", &op.name));
    TS_TRY(ts_scan_expect(scan, "="));
    TS_TRY(ts_hlo_scan_type(p->arena, scan, &op.type));
    TS_TRY(parse_name(scan, "an opcode", &op.opcode));
    TS_TRY(parse_operands(p, computation, &op));
    TS_TRY(parse_attributes(p, &op));

    int64_t *slot = ts_map_slot(p->op_named, op.name.chars, (size_t)op.name.length);
    if (*slot >= computation->first_op) {
        scan->at = op.name.chars;
        return ts_scan_fail(scan, "'%.*s' is already defined on line %d", TS_SHOW_SPAN(op.name),
                            p->module->ops.items[*slot].line);
    }
    *slot = number;
    TS_PUSH(p->arena, p->module->ops) = op;
    computation->op_count++;
    computation->parameter_count += ts_span_is(op.opcode, "parameter");
    return TS_OK;
}

/* (name: type, ...) -> type. It only repeats what the parameters and the root say. */
static ts_status skip_signature(parser *p)
{
    ts_scanner *scan = &p->scan;
    if (!ts_scan_take(scan, "("))
        return TS_OK;
    ts_span skipped;
    if (ts_scan_peek(scan) != ')') {
        do
            TS_TRY(ts_scan_balanced(scan, &skipped));
        while (ts_scan_take(scan, ","));
    }
    TS_TRY(ts_scan_expect(scan, ")"));
    TS_TRY(ts_scan_expect(scan, "->"));
    ts_hlo_type result;
    return ts_hlo_scan_type(p->arena, scan, &result);
}

static ts_status parse_computation(parser *p)
{
    ts_scanner *scan = &p->scan;
    ts_hlo_module *module = p->module;
    ts_hlo_computation computation = {.first_op = module->ops.count, .root = -1};
    if (ts_scan_take(scan, "ENTRY ")) {
        if (module->entry >= 0)
            return ts_scan_fail(scan, "a second ENTRY computation; keep one module in a file");
        module->entry = module->computations.count;
    }
    TS_TRY(parse_name(scan, "a computation", &computation.name));
    int64_t *slot = ts_map_slot(module->computation_named, computation.name.chars,
                                (size_t)computation.name.length);
    if (*slot >= 0)
        return ts_scan_fail(scan, "the computation '%.*s' is defined twice",
                            TS_SHOW_SPAN(computation.name));
    *slot = module->computations.count;
    TS_TRY(skip_signature(p));
    TS_TRY(ts_scan_expect(scan, "{"));
    if (ts_scan_peek(scan) == '}')
        return ts_scan_fail(scan, "this computation has no instructions");
    while (!ts_scan_take(scan, "}"))
        TS_TRY(parse_op(p, &computation));
    if (computation.root < 0)
        computation.root = module->ops.count - 1;
    TS_PUSH(p->arena, module->computations) = computation;
    ts_hlo_op trailer = {0};
    return parse_attributes(p, &trailer);
}

static ts_status read_device_count(parser *p, const ts_hlo_op *header, const char *key,
                                   int32_t *count)
{
    const ts_span text = ts_hlo_attribute_text(p->module, header, key);
    ts_scanner scan = {p->scan.source, text.chars, text.chars + text.length, p->scan.err};
    int64_t value = 1;
    if (text.length > 0)
        TS_TRY(ts_scan_integer(&scan, 1, MAX_DEVICES, &value));
    *count = (int32_t)value;
    return ts_scan_expect_end(&scan);
}

static ts_status parse_header(parser *p)
{
    ts_scanner *scan = &p->scan;
    ts_scan_take(scan, "\xef\xbb\xbf");
    ts_scanner ahead = *scan;
    if (ts_scan_take(&ahead, "module ") || ts_scan_take(&ahead, "#loc"))
        return ts_scan_fail(scan, "this is StableHLO, not per-device HLO; export with "
                                  "tpuslice_jax, or save lower(...).compile().as_text()");
    TS_TRY(ts_scan_expect(scan, "HloModule"));
    ts_span name;
    TS_TRY(ts_scan_balanced(scan, &name));
    ts_hlo_op header = {0};
    TS_TRY(parse_attributes(p, &header));
    p->module->compiled =
        ts_span_is(ts_hlo_attribute_text(p->module, &header, "is_scheduled"), "true");
    TS_TRY(read_device_count(p, &header, "num_partitions", &p->module->partitions));
    return read_device_count(p, &header, "replica_count", &p->module->replicas);
}

/* A title, and then numbered lines of Python source locations. */
static bool skip_source_table(ts_scanner *scan)
{
    ts_scanner ahead = *scan;
    const ts_span title = ts_scan_name(&ahead);
    if (!ts_span_is(title, "FileNames") && !ts_span_is(title, "FunctionNames") &&
        !ts_span_is(title, "FileLocations") && !ts_span_is(title, "StackFrames"))
        return false;
    *scan = ahead;
    while (ts_scan_peek(scan) >= '0' && *scan->at <= '9')
        ts_scan_skip_line(scan);
    return true;
}

static ts_status parse_module(parser *p)
{
    ts_scanner *scan = &p->scan;
    TS_TRY(parse_header(p));
    for (ts_scan_peek(scan); scan->at < scan->end; ts_scan_peek(scan))
        if (!skip_source_table(scan))
            TS_TRY(parse_computation(p));
    return p->module->entry >= 0 ? TS_OK : ts_scan_expected(scan, "an ENTRY computation");
}

ts_status ts_hlo_parse(ts_arena *arena, const char *text, size_t bytes, const char *file_name,
                       const ts_hlo_module **module, ts_error *err)
{
    ts_hlo_module *parsed = TS_NEW(arena, ts_hlo_module);
    parsed->source = (ts_hlo_source){file_name, text, text + bytes};
    parsed->computation_named = ts_map_create(arena);
    parsed->entry = -1;
    ts_arena *scratch = ts_arena_create(arena);
    parser p = {
        .arena = arena,
        .module = parsed,
        .scan = {&parsed->source, text, text + bytes, err},
        .op_named = ts_map_create(scratch),
        .line = 1,
        .line_start = text,
        .counted_to = text,
    };
    const ts_status status = parse_module(&p);
    ts_arena_destroy(scratch);
    *module = parsed;
    return status;
}

ts_status ts_hlo_load(ts_arena *arena, const char *path, ts_where named_at,
                      const ts_hlo_module **module, ts_error *err)
{
    char *text;
    size_t bytes;
    TS_TRY(ts_file_read(arena, path, MAX_FILE_BYTES, named_at, &text, &bytes, err));
    return ts_hlo_parse(arena, text, bytes, ts_format(arena, "%s", path), module, err);
}
