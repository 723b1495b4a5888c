/* What the preprocessor took from outside the source: headers, and the compiler's macros. */
#ifndef ANALYZER_SOURCE_RECORD_H
#define ANALYZER_SOURCE_RECORD_H

#include "analyzer/source/flatten.h"

struct record {
	struct flattener flattener;
	struct origin *origin;
	struct map macros; /* from a hash of the name to 1 + its index */
	int innermost, depth; /* the include that is open, or -1 */
};

void record_include(void *record, const struct inclusion *inclusion);
void record_macro(void *record, const char *name, enum macro_use use, const char *value);

#endif
