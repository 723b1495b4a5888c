#include "kernels/example.h"

enum { IN, OUT };
enum { WIDTH = 8192, HEIGHT = 4096 };

static const reach_range region = {.dims = 2, .global = {1024, 768}, .offset = {3000, 0}};
