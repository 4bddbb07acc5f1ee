#include "base/numbers.h"
#include "plan/product/distributed.h"
#include "search/explore.h"
#include <string.h>

int ts_algorithm_count(const ts_space *space, const ts_variable *variable)
{
    const bool chooses = space->algorithms_free && !variable->given.pinned &&
                         variable->given.kind == TS_SHARDABLE_PRODUCT &&
                         !ts_names_match(ts_node_get(variable->given.node, "op")->text, "conv2d");
    return chooses ? TS_PRODUCT_ALGORITHM_COUNT : 1;
}

int64_t ts_count_candidates(ts_arena *arena, const ts_space *space, const ts_mesh *mesh,
                            int64_t most)
{
    int64_t count = 1;
    for (int32_t i = 0; i < space->variables.count && count <= most; i++) {
        const ts_variable *variable = &space->variables.items[i];
        count *= ts_algorithm_count(space, variable);
        if (!variable->free)
            continue;
        const ts_sharding_list all = ts_all_shardings(arena, mesh, &variable->given.tensor.shape,
                                                      (int32_t)(most / count + 1));
        count *= all.count;
        ts_free(all.items);
    }
    return count;
}

void ts_enumerate(ts_explorer *explorer)
{
    ts_forecaster *forecaster = &explorer->forecaster;
    const ts_space *space = forecaster->space;
    const int32_t count = space->variables.count;
    ts_choice *choices = ts_given_choices(forecaster->arena, space, &forecaster->mesh);
    ts_sharding_list *shardings = TS_NEW_ARRAY(forecaster->arena, ts_sharding_list, count);
    int64_t total = 1;
    for (int32_t i = 0; i < count; i++) {
        const ts_variable *variable = &space->variables.items[i];
        if (variable->free)
            shardings[i] = ts_all_shardings(forecaster->arena, &forecaster->mesh,
                                            &variable->given.tensor.shape, INT32_MAX);
        else
            TS_PUSH(forecaster->arena, shardings[i]) = choices[i].sharding;
        total *= (int64_t)shardings[i].count * ts_algorithm_count(space, variable);
    }
    for (int64_t number = 0; number < total && !*explorer->interrupted; number++) {
        int64_t rest = number;
        for (int32_t i = 0; i < count; i++) {
            choices[i].sharding = shardings[i].items[rest % shardings[i].count];
            rest /= shardings[i].count;
        }
        for (int32_t i = 0; i < count; i++) {
            const int algorithms = ts_algorithm_count(space, &space->variables.items[i]);
            choices[i].algorithm = (int8_t)(algorithms > 1 ? rest % algorithms : -1);
            rest /= algorithms;
        }
        ts_explorer_try(explorer, choices);
    }
}
