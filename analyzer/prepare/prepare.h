/* The rewrites that make a module's accesses survive inlining and promotion. */
#ifndef ANALYZER_PREPARE_PREPARE_H
#define ANALYZER_PREPARE_PREPARE_H

#include "analyzer/analyzer.h"
#include "analyzer/ir.h"

struct editor {
	LLVMModuleRef module;
	LLVMContextRef context;
	LLVMTargetDataRef layout;
	LLVMBuilderRef builder;
	struct arena *arena;
};

/* editor.c */
struct editor editor_of(LLVMModuleRef module, struct arena *arena);
void run_passes(LLVMModuleRef module, const char *pipeline);

/* New instructions go before this one, with its source position. */
void edit_before(struct editor *e, LLVMValueRef instruction);
LLVMValueRef int64_of(struct editor *e, int64_t value);
LLVMValueRef byte_offset(struct editor *e, LLVMValueRef pointer, int64_t offset);
void add_touch(struct editor *e, LLVMValueRef pointer, LLVMValueRef size, enum touch touch);
void add_mark(struct editor *e, LLVMValueRef instruction, const char *name, int64_t value);

/* lanes.c: turns load, insert, store into stores to the lanes. */
void split_lane_store(struct editor *e, LLVMValueRef store);

/* copies.c: spells out a memcpy field by field, leaving out the padding. */
void expand_copy(struct editor *e, LLVMValueRef call);

/* arrays.c: gives each access to a small private array a constant offset, so that the array can
 * be promoted. Returns whether it changed anything.
 */
bool resolve_indices(struct editor *e, LLVMValueRef alloca);

/* shield.c: keeps the inliner from folding an operation that may be undefined. */
void shield_operands(struct editor *e, LLVMValueRef instruction);
void drop_shields(LLVMModuleRef module);

/* inlining.c: marks each function that a kernel calls as one to inline or not. */
void choose_inlining(struct editor *e);

/* prepare.c: promotes what can be to SSA. */
void promote(LLVMModuleRef module);

#endif
