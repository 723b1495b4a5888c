/* Makes variants of a program's source, by edits to its preprocessed text. */
#ifndef ANALYZER_REWRITE_REWRITER_H
#define ANALYZER_REWRITE_REWRITER_H

#include <stdio.h>

#include "analyzer/analyzer.h"
#include "analyzer/clang/syntax.h"

struct rewriter {
	struct arena *arena;
	const char *text;
	struct edit *edits;
	int edit_count;
};

/* The options for the rewritten text, which has no macros left, and may draw new warnings. */
struct options without_definitions(const struct options *o, struct arena *arena);

/* Preprocesses the program, and shows its syntax to the visitor, which edits it. */
void rewriter_visit(struct rewriter *r, const struct program *p,
		    const struct syntax_visitor *visitor);

/* Of edits at one place, the later ones nest within the earlier. */
void rewrite_replace(struct rewriter *r, struct extent extent, const char *text);
void rewrite_around(struct rewriter *r, struct extent extent, const char *before,
		    const char *after);

static inline void rewrite_insert(struct rewriter *r, size_t at, const char *text)
{
	rewrite_replace(r, (struct extent){at, at}, text);
}

void rewriter_print(struct rewriter *r, FILE *out);

#endif
