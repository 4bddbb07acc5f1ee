/* How each kind of network is wired and routed. Private to this folder. */
#pragma once
#include "hardware/route.h"

enum {
    TS_TORUS_PORTS = 2 * TS_TORUS_AXES,
};

/** What routing needs of a chip, in half a cache line. */
typedef struct ts_site {
    uint16_t at[TS_TORUS_AXES];
    uint16_t slice;
    int32_t link[TS_TORUS_PORTS]; /* On a torus: 2 * axis going up, and the next going down. */
} ts_site;

typedef struct ts_routing {
    ts_site *sites;
    int axis_order[TS_TORUS_AXES];   /* Longest first. */
    int32_t switches_per_slice;      /* They follow all the chips, slice by slice. */
    int32_t hub;                     /* The switch that joins the slices, or -1. */
    int16_t (*moves)[TS_TORUS_AXES]; /* Twisted: from chip 0 to each chip, in steps an axis. */
    struct ts_distances *distances;  /* Where routes come from a search of the links. */
} ts_routing;

typedef struct ts_builder {
    ts_arena *arena;
    ts_slice *slice;
    ts_routing *routing;
    TS_LIST(ts_link) links;
    int16_t next_port;
    double bytes_per_s[TS_TIER_COUNT];
    int64_t latency_ps[TS_TIER_COUNT]; /* With the cable. */
    int64_t switch_ps;
} ts_builder;

/** Gives a slice that has its layout, chip and protocol its links and routes. */
void ts_slice_wire(ts_arena *arena, ts_slice *slice);

/** Adds a link on the next port, and gives it to be adjusted. */
ts_link *ts_builder_link(ts_builder *builder, int32_t from, int32_t to, ts_tier tier);

void ts_torus_wire_chip(ts_builder *builder, int32_t chip);

/** Moves coordinates that have left a twisted torus, by less than a side, back into it. */
void ts_twist_wrap(const ts_slice *slice, int32_t at[TS_TORUS_AXES]);
void ts_twist_plan_routes(ts_builder *builder);
int32_t ts_twist_next(const ts_slice *slice, int32_t source, int32_t target, int32_t node);

void ts_boardfly_wire_chip(ts_builder *builder, int32_t chip);

int32_t ts_servers_switch_count(const ts_slice *slice);
void ts_servers_wire_chip(ts_builder *builder, int32_t chip);
void ts_servers_wire_switch(ts_builder *builder, int32_t node);
int32_t ts_servers_next(const ts_slice *slice, int32_t target, int32_t node);
