/* How Clang is asked to read a program. */
#ifndef ANALYZER_SOURCE_JOB_H
#define ANALYZER_SOURCE_JOB_H

#include "analyzer/analyzer.h"
#include "analyzer/clang/shim.h"

/* The last words before the user's text. */
#define JOB_PRELUDE_END "typedef int reach_prelude_end;"

/* Whether each file after the first starts with a #line, and with how much of its path. */
enum names { NAMES_NONE, NAMES_SHORT, NAMES_FULL };

const char *program_text(const struct program *p, enum names names, struct arena *arena);

/* The header that declares the vendors' functions too takes ten times as long. */
struct clang_job job_for(const struct program *p, const char *text, bool every_builtin,
			 struct arena *arena);
bool lacks_builtin(const char *errors);
__attribute__((noreturn)) void die_of(const char *errors);

#endif
