/* Boardfly: chips on a board, boards in a group and groups in a pod are each fully joined.
 *
 * Which chip holds which cable is not published. Here a board deals its cables to the other boards
 * out to its chips in turn, and a group does the same with its optical links. */
#include "base/numbers.h"
#include "hardware/wiring.h"
#include <assert.h>

/* A clique's members number their links to the others from the next member on. The far end of link
 * `slot` of one of `count` members is link `count - 2 - slot` of the other. */
static int32_t far_slot(int32_t slot, int32_t count)
{
    return count - 2 - slot;
}

void ts_boardfly_wire_chip(ts_builder *builder, int32_t chip)
{
    const ts_slice *slice = builder->slice;
    const ts_site *site = &builder->routing->sites[chip];
    const int32_t on_board = slice->shape[0], boards = slice->shape[1], groups = slice->shape[2];
    const int32_t x = site->at[0], board = site->at[1], group = site->at[2];

    for (int32_t slot = 0; slot < on_board - 1; slot++)
        ts_builder_link(builder, chip, chip - x + (x + 1 + slot) % on_board, TS_TIER_C2C);

    for (int32_t slot = x; slot < boards - 1; slot += on_board) {
        const int32_t to[] = {far_slot(slot, boards) % on_board, (board + 1 + slot) % boards,
                              group};
        ts_builder_link(builder, chip, ts_chip_at(slice, site->slice, to), TS_TIER_B2B);
    }

    /* With few groups, the ports that would be idle give each pair several links. */
    const int32_t in_group = on_board * boards, others = groups - 1;
    const int32_t slots = others ? others * (int32_t)ts_max(1, in_group / others) : 0;
    for (int32_t slot = board * on_board + x; slot < slots; slot += in_group) {
        assert(others > 0);
        const int32_t turn = slot % others;
        const int32_t far = (slot - turn + far_slot(turn, groups)) % in_group;
        const int32_t to[] = {far % on_board, far / on_board, (group + 1 + turn) % groups};
        ts_builder_link(builder, chip, ts_chip_at(slice, site->slice, to), TS_TIER_R2R);
    }
}
