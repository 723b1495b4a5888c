#include "kernels/example.h"

enum { A, B, C };
enum { ORDER = 4096, BLOCK = 256, TILE = 16 };
enum { A_START = 100 * ORDER + 900, B_START = 2000 * ORDER + 7, C_START = 512 * ORDER + 512 };

static const reach_range block = {.dims = 2, .global = {BLOCK, BLOCK}, .local = {TILE, TILE}};
