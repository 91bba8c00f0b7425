/* The CUDA driver for the baseline. It is loaded on demand, so building needs no CUDA toolkit. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

static struct {
    int (*init)(unsigned);
    int (*count)(int *);
    int (*retain)(void **, int);
    int (*make_current)(void *);
    int (*allocate)(void **, size_t);
    int (*allocate_pinned)(void **, size_t, unsigned);
    int (*fill)(void *, unsigned char, size_t);
    int (*copy)(void *, const void *, size_t, void *);
    int (*load)(void **, const char *);
    int (*find)(void **, void *, const char *);
    int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **);
    int (*synchronize)(void);
} cuda;

static bool open_gpu(int local_rank) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
    if (!driver) {
        return false;
    }
    cuda.init = dlsym(driver, "cuInit");
    cuda.count = dlsym(driver, "cuDeviceGetCount");
    cuda.retain = dlsym(driver, "cuDevicePrimaryCtxRetain");
    cuda.make_current = dlsym(driver, "cuCtxSetCurrent");
    cuda.allocate = dlsym(driver, "cuMemAlloc_v2");
    cuda.allocate_pinned = dlsym(driver, "cuMemHostAlloc");
    cuda.fill = dlsym(driver, "cuMemsetD8_v2");
    cuda.copy = dlsym(driver, "cuMemcpyAsync");
    cuda.load = dlsym(driver, "cuModuleLoadData");
    cuda.find = dlsym(driver, "cuModuleGetFunction");
    cuda.launch = dlsym(driver, "cuLaunchKernel");
    cuda.synchronize = dlsym(driver, "cuCtxSynchronize");
    int devices = 0;
    void *context;
    return cuda.init(0) == 0 && cuda.count(&devices) == 0 && devices > 0 &&
           cuda.retain(&context, local_rank % devices) == 0 && cuda.make_current(context) == 0;
}

/* A thread adds the four floats at one offset of every block of `from`, and stores the sums in every block of `to`. */
static const char sum_ptx[] =
    ".version 8.0\n.target sm_60\n.address_size 64\n"
    ".visible .entry sum(.param .u64 from, .param .u64 to, .param .u64 block, .param .u64 total) {\n"
    "    .reg .u32 %group, %width, %thread;\n"
    "    .reg .u64 %from, %to, %block, %total, %offset, %at, %address;\n"
    "    .reg .f32 %term<4>, %sum<4>;\n"
    "    .reg .pred %inside;\n"
    "    ld.param.u64 %from, [from]; ld.param.u64 %to, [to];\n"
    "    ld.param.u64 %block, [block]; ld.param.u64 %total, [total];\n"
    "    mov.u32 %group, %ctaid.x; mov.u32 %width, %ntid.x; mov.u32 %thread, %tid.x;\n"
    "    mad.lo.u32 %thread, %group, %width, %thread; mul.wide.u32 %offset, %thread, 16;\n"
    "    setp.lt.u64 %inside, %offset, %block; @!%inside ret;\n"
    "    mov.f32 %sum0, 0.0; mov.f32 %sum1, 0.0; mov.f32 %sum2, 0.0; mov.f32 %sum3, 0.0;\n"
    "    mov.u64 %at, %offset;\n"
    "READ:\n"
    "    add.u64 %address, %from, %at; ld.global.v4.f32 {%term0, %term1, %term2, %term3}, [%address];\n"
    "    add.f32 %sum0, %sum0, %term0; add.f32 %sum1, %sum1, %term1;\n"
    "    add.f32 %sum2, %sum2, %term2; add.f32 %sum3, %sum3, %term3;\n"
    "    add.u64 %at, %at, %block; setp.lt.u64 %inside, %at, %total; @%inside bra READ;\n"
    "    mov.u64 %at, %offset;\n"
    "WRITE:\n"
    "    add.u64 %address, %to, %at; st.global.v4.f32 [%address], {%sum0, %sum1, %sum2, %sum3};\n"
    "    add.u64 %at, %at, %block; setp.lt.u64 %inside, %at, %total; @%inside bra WRITE;\n"
    "    ret;\n"
    "}\n";

enum { FOUR_FLOATS = 16, GROUP_THREADS = 256 };

/* Runs that kernel to its end, on blocks that are rounded up to four floats. */
static bool sum_blocks(void *from, void *to, size_t block, int blocks) {
    static void *module, *kernel;
    if (!kernel && (cuda.load(&module, sum_ptx) || cuda.find(&kernel, module, "sum"))) {
        return false;
    }
    size_t threads = (block + FOUR_FLOATS - 1) / FOUR_FLOATS;
    block = threads * FOUR_FLOATS;
    size_t total = block * blocks;
    void *arguments[] = {&from, &to, &block, &total};
    return !cuda.launch(kernel, threads / GROUP_THREADS + 1, 1, 1, GROUP_THREADS, 1, 1, 0, NULL, arguments, NULL) &&
           !cuda.synchronize();
}
