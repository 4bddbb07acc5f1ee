/* Prints the fastest kernel's name, then a hash of each of many products, for neon.sh to compare.
 */
#include "mxu/cases.h"
#include <inttypes.h>
#include <stdio.h>

int main(void)
{
    puts(fastest_kernels()->name);
    for (uint64_t seed = 0; seed < 240; seed++) {
        ts_arena *arena = ts_arena_create(NULL);
        const product_case made = random_case(arena, seed, (flavour)(seed % FLAVOUR_COUNT));
        const bool verified = multiply(arena, &made, fastest_kernels(), 1);
        printf("%" PRIu64 " %016" PRIx64 "\n", seed, result_hash(&made));
        ts_arena_destroy(arena);
        if (!verified)
            return 1;
    }
    return 0;
}
