#include "kernels/example.h"

enum { COLUMNS, VALUES, X, Y };
enum { ROWS = 1 << 20, PER_ROW = 16 };

static const reach_range block = {.dims = 1, .global = {65536}, .offset = {300000}};
