#include <stdio.h>

int main(void)
{
    puts("tpuslice " TS_VERSION);
    return 0;
}
