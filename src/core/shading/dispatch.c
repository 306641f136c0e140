#include "core/shading/kernels.h"

extern const fly_kernels fly_kernels_1, fly_kernels_4, fly_kernels_8, fly_kernels_16;

#ifdef FLY_X86_KERNELS
#include <cpuid.h>
#include <stdatomic.h>

/* The processor must have the instructions, and the system must save their registers. __builtin_cpu_supports would
 * say the same, but zig's runtime library lacks it. */
static int ask_for_lanes(void)
{
    enum { YMM_STATE = 0x6, ZMM_STATE = 0xE6 };
    unsigned eax, ebx, ecx, edx, saved;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_OSXSAVE) ||
        !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx)) {
        return 4;
    }
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    if (!(ebx & bit_AVX2) || (saved & YMM_STATE) != YMM_STATE) {
        return 4;
    }
    return (ebx & bit_AVX512F) && (ebx & bit_AVX512DQ) && (saved & ZMM_STATE) == ZMM_STATE ? 16 : 8;
}

/* Kept, since a virtual machine takes microseconds to answer. */
static int most_lanes(void)
{
    static atomic_int lanes;
    if (atomic_load(&lanes) == 0) {
        atomic_store(&lanes, ask_for_lanes());
    }
    return atomic_load(&lanes);
}
#endif

const fly_kernels *fly_kernels_at(size_t index)
{
    const fly_kernels *usable[4];
    size_t count = 0;
#ifdef FLY_X86_KERNELS
    if (most_lanes() >= 16) {
        usable[count++] = &fly_kernels_16;
    }
    if (most_lanes() >= 8) {
        usable[count++] = &fly_kernels_8;
    }
#endif
    usable[count++] = &fly_kernels_4;
#ifndef __EMSCRIPTEN__ /* the scalar code is there to check the others, and would only add to a download */
    usable[count++] = &fly_kernels_1;
#endif
    return index < count ? usable[index] : NULL;
}
