/* Which functions are inlined: all, unless that makes too many instructions. Then the largest stay
 * calls, which widen what they could reach.
 */
#include <fnmatch.h>
#include <string.h>

#include "analyzer/prepare/prepare.h"
#include "passes/base/map.h"

enum { COPIED_INSTRUCTIONS = 1 << 20 };

struct function {
	LLVMValueRef value;
	struct function **callees; /* for each call */
	int call_count;
	int64_t own_size, size; /* without what is inlined in it, and with */
	bool is_private; /* with its callees, it touches only private memory and constants */
};

struct calls {
	struct editor *e;
	struct map known;
	struct function **order; /* callees first */
	int count;
};

static bool stays_private(LLVMValueRef instruction)
{
	LLVMOpcode op = opcode_of(instruction);

	if (op != LLVMLoad && op != LLVMStore && op != LLVMCall && op != LLVMAtomicRMW &&
	    op != LLVMAtomicCmpXchg)
		return true;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = LLVMGetOperand(instruction, i);

		if (is_pointer(LLVMTypeOf(operand)) && space_of(operand) != SPACE_PRIVATE &&
		    (space_of(operand) != SPACE_CONSTANT ||
		     !LLVMIsAGlobalVariable(base_of(operand))))
			return false;
	}
	return op != LLVMCall ||
	       !fnmatch("@(_Z|llvm.|reach.)*", callee_name(instruction), FNM_EXTMATCH) ||
	       (*callee_name(instruction) && !LLVMIsDeclaration(LLVMGetCalledValue(instruction)));
}

static struct function *visit(struct calls *c, LLVMValueRef value)
{
	union slot *known = map_put(c->e->arena, &c->known, KEY((uintptr_t)value));
	struct function *f = known->pointer;
	bool is_private = true;

	if (f)
		return f;
	known->pointer = f = NEW(c->e->arena, struct function, 1);
	f->value = value;
	FOR_INSTRUCTIONS (i, value) {
		f->own_size++;
		is_private &= stays_private(i);
		if (!*callee_name(i) || LLVMIsDeclaration(LLVMGetCalledValue(i)))
			continue;
		PUSH(c->e->arena, f->callees, f->call_count, visit(c, LLVMGetCalledValue(i)));
		is_private &= f->callees[f->call_count - 1]->is_private;
	}
	f->is_private = is_private;
	PUSH(c->e->arena, c->order, c->count, f);
	return f;
}

/* Sets the sizes, if no function over "limit" is inlined. Returns the instructions copied. */
static int64_t copied(const struct calls *c, int64_t limit)
{
	int64_t total = 0;

	for (int i = 0; i < c->count; i++) {
		struct function *f = c->order[i];

		f->size = 0;
		for (int call = 0; call < f->call_count; call++)
			f->size += f->callees[call]->size <= limit && f->callees[call] != f
					   ? f->callees[call]->size
					   : 0;
		total += f->size;
		f->size += f->own_size;
	}
	return total;
}

void choose_inlining(struct editor *e)
{
	struct calls c = {.e = e};
	int64_t limit = COPIED_INSTRUCTIONS;

	FOR_FUNCTIONS (function, e->module)
		if (is_kernel(function))
			visit(&c, function);
	while (copied(&c, limit) > COPIED_INSTRUCTIONS)
		limit = limit * 3 / 4;
	for (int i = 0; i < c.count; i++) {
		const struct function *f = c.order[i];
		const char *name = f->size <= limit ? "alwaysinline" : "noinline";

		LLVMAddAttributeAtIndex(
			f->value, LLVMAttributeFunctionIndex,
			LLVMCreateEnumAttribute(e->context,
						LLVMGetEnumAttributeKindForName(name, strlen(name)),
						0));
		if (f->is_private)
			LLVMAddTargetDependentFunctionAttr(f->value, PRIVATE_MARK, "");
	}
}
