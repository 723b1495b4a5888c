#include <step.h>

#include "step.h"

typedef struct { int first, unused; } window;
typedef enum { NONE, ONE } amount;

kernel void every(global int *out, global int *none, window w, float value, int2 extra, amount more)
{
	out[w.first + get_global_id(0) * STEP + SHIFT] = value + extra.y + more + (none ? *none : 0);
}
