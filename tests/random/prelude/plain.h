/* The macros of a random kernel as ordinary OpenCL C. This is what is analysed. */
#define KERNEL(name, ...) kernel void name(__VA_ARGS__)
#define POINTER(T) global T *
#define MOVE(T, p, i) ((p) + (i))
#define LOAD(T, p, i) ((global T *)(p))[i]
#define STORE(T, p, i, v) LOAD(T, p, i) = (v)
#define UPDATE(T, p, i, v) LOAD(T, p, i) ^= (v)
#define ADD(T, a, b) ((T)(a) + (T)(b))
#define SUB(T, a, b) ((T)(a) - (T)(b))
#define MUL(T, a, b) ((T)(a) * (T)(b))
#define DIV(T, a, b) ((T)(a) / (T)(b))
#define REM(T, a, b) ((T)(a) % (T)(b))
#define SHL(T, a, b) ((T)(a) << (b))
#define SHR(T, a, b) ((T)(a) >> (b))
#define MIN(T, a, b) min((T)(a), (T)(b))
#define MAX(T, a, b) max((T)(a), (T)(b))
#define CLAMP(T, a, lo, hi) clamp((T)(a), (T)(lo), (T)(hi))
#define ABS(T, a) abs((T)(a))
#define MUL24(T, a, b) mul24((T)(a), (T)(b))
#define MAD24(T, a, b, c) mad24((T)(a), (T)(b), (T)(c))
#define TO_INT(x) ((int)(x))
#define FUEL
