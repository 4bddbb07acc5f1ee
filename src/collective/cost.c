/* Sizes and local times that every closed form uses. */
#include "base/numbers.h"
#include "base/units.h"
#include "collective/algorithm.h"

double ts_copy_time_ps(const ts_machine *machine, double bytes)
{
    const ts_chip *chip = machine->slice->chip;
    const double bytes_per_s =
        chip->hbm_bytes_per_s * chip->hbm_efficiency / machine->devices_per_chip;
    return 2e12 * bytes / bytes_per_s; /* A read and a write. */
}

double ts_combine_time_ps(const ts_machine *machine, double bytes)
{
    /* The arriving chunk is added on the chip, so HBM sees only the total, read and written. */
    return ts_copy_time_ps(machine, bytes);
}

int64_t ts_copy_ps(const ts_machine *machine, int64_t bytes)
{
    return ts_ps_from_seconds(1e-12 * ts_copy_time_ps(machine, (double)bytes));
}

int64_t ts_combine_ps(const ts_machine *machine, int64_t bytes)
{
    return ts_copy_ps(machine, bytes);
}

double ts_buffer_bytes(const ts_exchange *exchange)
{
    return (double)ts_dtype_bytes(exchange->request.dtype, exchange->request.elements);
}

static int64_t piece_bytes(const ts_request *request)
{
    return ts_dtype_bytes(request->dtype, ts_divide_up(request->elements, request->groups->size));
}

double ts_piece_bytes(const ts_exchange *exchange)
{
    return (double)piece_bytes(&exchange->request);
}

int64_t ts_ideal_received_bytes(const ts_exchange *exchange)
{
    const ts_request *request = &exchange->request;
    if (request->kind == TS_BROADCAST || request->kind == TS_PPERMUTE)
        return ts_dtype_bytes(request->dtype, request->elements);
    const int64_t passes = request->kind == TS_ALL_REDUCE ? 2 : 1;
    return passes * (request->groups->size - 1) * piece_bytes(request);
}
