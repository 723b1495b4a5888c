#include "passes/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(reach_error *err, reach_status status, const char *format, ...)
{
	va_list args;

	if (!err)
		return;
	err->status = status;
	err->opencl_status = 0;
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
}
