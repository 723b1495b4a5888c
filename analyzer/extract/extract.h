/* From a prepared function to its access model, in one walk over its blocks. */
#ifndef ANALYZER_EXTRACT_EXTRACT_H
#define ANALYZER_EXTRACT_EXTRACT_H

#include <fnmatch.h>

#include "analyzer/analyzer.h"
#include "analyzer/graph/graph.h"
#include "analyzer/ir.h"

/* One scalar of a value. A pointer, or an integer made from one, is an offset into a target. */
struct lane {
	int node;
	int target; /* a node whose value is the target's index; 0 for a plain number */
	int defined; /* a condition */
};

/* Vectors, arrays and structs are flattened. */
struct value {
	int count;
	struct lane lanes[];
};

enum target_kind {
	TARGET_NULL,
	TARGET_NONE, /* an image, a function, a pointer that was never set */
	TARGET_ANY, /* wherever a pointer from outside may lead */
	TARGET_ESCAPED, /* whatever the kernel has stored a pointer to */
	TARGET_OBJECT, /* from here on, each target has its own "origin" */
	TARGET_PRIVATE,
	TARGET_BYVAL,
	TARGET_VARIABLE, /* at program scope */
	TARGET_UNSET,
};

struct target {
	enum target_kind kind;
	LLVMValueRef origin;
	int index; /* of the object, or of the argument */
	int address; /* its unknown address, or 0 */
	bool escaped;
	struct table *table; /* of a constant variable, on demand */
};

/* A load from a private array that has not been promoted. */
struct array_load {
	LLVMValueRef array;
	int label; /* of the unknowns that it gave; -1 for a pointer, which always matters */
};

struct site {
	LLVMValueRef instruction;
	enum space space; /* of the pointer */
};

/* What one extraction learns for the next. A value counts as defined until it turns out that it
 * may not be.
 */
struct hints {
	struct arena *arena;
	struct map unset; /* the PHIs and the loads from private memory that have */
	bool all_unset, again;
};

struct extractor {
	struct graph g;
	struct arena *arena;
	LLVMValueRef function;
	LLVMTargetDataRef layout;
	struct hints *hints;
	struct map values, loads;
	struct target *targets;
	int target_count;
	int *escapes, escape_count; /* nodes of targets */
	bool uses_addresses; /* as numbers */
	struct array_load *array_loads;
	int array_load_count;
	struct site *sites; /* for each access, until the targets are resolved */
	int site_count;
	int table_nodes; /* spent on constant tables */

	LLVMValueRef at; /* the present instruction */
	int context,
		guard; /* conditions: to enter the loops around it; to reach it within its own */
	int epoch; /* counts what may have changed memory */
	int label; /* 1 + that of the instruction's unknowns, on demand */
};

/* value.c */

struct value *new_value(struct extractor *x, LLVMTypeRef type);
struct value *unknown_of(struct extractor *x, LLVMTypeRef type, const char *why);

/* As seen from the present loop. */
const struct value *value_of(struct extractor *x, LLVMValueRef v);
const struct value *operand_of(struct extractor *x, int index);
void set_value(struct extractor *x, LLVMValueRef v, const struct value *value);

/* The type of lane "index" and its offset in memory. */
LLVMTypeRef lane_type(const struct extractor *x, LLVMTypeRef type, int index, int64_t *offset);
int lane_count(LLVMTypeRef type);
struct node scalar_like(LLVMTypeRef type);
int opaque(struct extractor *x, struct node like, const char *why);
struct lane plain(int node);

/* The lane as a plain number, which for a pointer is its address. */
int number(struct extractor *x, struct lane lane);
struct lane select_lane(struct extractor *x, int condition, struct lane then,
			struct lane otherwise);

/* Lane "index" of several; any value if there is no such lane. */
struct lane pick_lane(struct extractor *x, const struct lane *lanes, int count, int index);
void note(struct extractor *x, const char *text);

/* target.c */

int target_node(struct extractor *x, int target);
int add_target(struct extractor *x, struct target target);

/* NULL unless the pointer has one certain target. */
struct target *target_of(struct extractor *x, struct lane pointer);
struct lane pointer_to(struct extractor *x, LLVMValueRef origin);

/* Conditions on a node of targets. A buffer argument may be NULL. */
int points_nowhere(struct extractor *x, int target);
int points_into(struct extractor *x, int target, enum space space);

struct lane advanced(struct extractor *x, struct lane pointer, int bytes);
void escape(struct extractor *x, struct lane lane);

/* Lists the targets that a node may stand for, and returns their number. */
int possible_targets(struct extractor *x, int node, const int **out);

/* Flags the targets that have escaped. Call it before the graph is pruned. */
void mark_escapes(struct extractor *x);

/* Makes an access to a node of targets into one for each object that it may reach. */
void resolve_targets(struct extractor *x);

/* memory.c */

/* Records an access at the present instruction. It is certain until its "sure" is changed. */
struct access *touch(struct extractor *x, LLVMValueRef operand, struct lane pointer, int64_t size,
		     unsigned kinds);
void touch_padding(struct extractor *x, LLVMValueRef operand, struct lane pointer, int64_t size,
		   unsigned kinds);
void touch_anywhere(struct extractor *x, LLVMValueRef operand, struct lane pointer,
		    const char *why);
void store_value(struct extractor *x, LLVMValueRef operand, struct lane pointer, LLVMTypeRef type,
		 const struct value *value);
const struct value *load_value(struct extractor *x, struct lane pointer, LLVMTypeRef type,
			       unsigned alignment);

/* Opens a loop of "count" iterations around the accesses that follow, and returns its counter. */
struct repetition {
	int counter, loop, context, guard;
};
struct repetition repeat(struct extractor *x, int count);
void end_repeat(struct extractor *x, const struct repetition *r);

/* unset.c */

bool may_be_unset(const struct extractor *x, LLVMValueRef instruction);

/* Asks for another extraction, unless this one has allowed for it. */
void found_unset(struct extractor *x, LLVMValueRef instruction);

/* Finds the loads from private memory that may read what has not been set. They are the accesses
 * of no kind, in a pruned graph whose targets are not resolved yet.
 */
void check_private_loads(struct extractor *x);

/* table.c: a load from a constant variable, or -1 if it cannot be followed. */
int table_load(struct extractor *x, struct target *variable, int offset, LLVMTypeRef type,
	       bool aligned);

/* instruction.c: the value of an instruction or a constant expression; NULL if it has none. */
const struct value *evaluate(struct extractor *x, LLVMValueRef v);

/* call.c, and one file for each family of built-in functions. Those return false for a function
 * that is not theirs, and may leave *result NULL for an unknown one.
 */
struct call {
	const char *name; /* without its mangling, or an intrinsic's "llvm." and types */
	const char *params; /* mangled; "" for an intrinsic */
	const char *why; /* for an unknown result */
	bool is_signed, is_real; /* its first parameter */
	int size, lanes; /* of the first parameter, or of what that points to */
	int arg_count;
	LLVMTypeRef type;
};

static inline bool is_named(const struct call *c, const char *pattern)
{
	return !fnmatch(pattern, c->name, FNM_EXTMATCH);
}

const struct value *evaluate_call(struct extractor *x);
bool call_work_item(struct extractor *x, const struct call *c, const struct value **result);
bool call_memory(struct extractor *x, const struct call *c, const struct value **result);
bool call_vector(struct extractor *x, const struct call *c, const struct value **result);

/* For one lane. They return -1 for a function that is not theirs. */
int call_integer(struct extractor *x, const struct call *c, const int *args);
int call_real(struct extractor *x, const struct call *c, const int *args);
int call_convert(struct extractor *x, const struct call *c, int arg);

/* flow.c. Returns false, with nothing done, if a loop has several entries. */
bool walk_function(struct extractor *x);

#endif
