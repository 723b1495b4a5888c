/* Loads from constant variables: a small table is a tree of selections, a large one a range. */
#include <string.h>

#include "analyzer/extract/extract.h"

enum { MAX_TABLE_BYTES = 1 << 16, MAX_TREE_ENTRIES = 256, MAX_TREE_NODES = 40000 };

struct table {
	uint8_t *bytes; /* NULL if they are not all known */
	int64_t size;
	struct range ranges[9]; /* of its aligned entries, by their size; on demand */
	bool measured[9];
};

static bool flatten(struct extractor *x, LLVMValueRef constant, uint8_t *bytes)
{
	LLVMTypeRef type = LLVMTypeOf(constant);
	const struct node *n;

	if (LLVMIsNull(constant) || LLVMIsUndef(constant))
		return true;
	for (unsigned i = 0; i < member_count(type); i++) {
		LLVMValueRef member = LLVMGetAggregateElement(constant, i);
		int64_t at;

		member_of(x->layout, type, i, &at);
		if (!member || !flatten(x, member, bytes + at))
			return false;
	}
	if (member_count(type) || is_pointer(type) || LLVMIsAConstantExpr(constant))
		return member_count(type);
	n = node_at(&x->g, value_of(x, constant)->lanes[0].node);
	for (int i = 0; 8 * i < n->width; i++)
		bytes[i] = (uint8_t)(n->bits >> 8 * i);
	return n->op == OP_CONST;
}

static struct table *table_of(struct extractor *x, struct target *variable)
{
	LLVMValueRef contents = LLVMIsGlobalConstant(variable->origin)
					? LLVMGetInitializer(variable->origin)
					: NULL;
	struct table *t = variable->table;

	if (t)
		return t;
	t = variable->table = NEW(x->arena, struct table, 1);
	t->size = contents ? (int64_t)LLVMABISizeOfType(x->layout, LLVMTypeOf(contents)) : 0;
	if (t->size && t->size <= MAX_TABLE_BYTES) {
		t->bytes = NEW(x->arena, uint8_t, t->size);
		if (!flatten(x, contents, t->bytes))
			t->bytes = NULL;
	}
	return t;
}

static uint64_t entry_at(const struct table *t, int64_t offset, int size)
{
	uint64_t bits = 0;

	for (int i = 0; i < size; i++)
		bits |= (uint64_t)t->bytes[offset + i] << 8 * i;
	return bits;
}

static int tree(struct graph *g, const struct table *t, int offset, struct node entry,
		int64_t first, int64_t end)
{
	int size = entry.width / 8, low;
	int64_t middle = (first + end) / 2;

	if (end - first == 1) {
		entry.bits = entry_at(t, first * size, size);
		return intern(g, entry);
	}
	low = tree(g, t, offset, entry, first, middle);
	return selected(g, with_constant(g, OP_SLT, offset, middle * size), low,
			tree(g, t, offset, entry, middle, end));
}

static int any_entry(struct extractor *x, struct table *t, struct node entry)
{
	struct graph *g = &x->g;
	int size = entry.width / 8,
	    node = opaque(x, entry, "it depends on an entry of a constant table");
	struct range *range = &t->ranges[size];

	for (int64_t at = 0; !t->measured[size] && at + size <= t->size; at += size) {
		wide value = bits_value(entry_at(t, at, size), entry.width, true);

		*range = at ? range_hull(*range, RANGE(value, value)) : RANGE(value, value);
	}
	t->measured[size] = true;
	node = maximum(g, node, integer(g, entry.width, (uint64_t)range->lo), true);
	return minimum(g, node, integer(g, entry.width, (uint64_t)range->hi), true);
}

int table_load(struct extractor *x, struct target *variable, int offset, LLVMTypeRef type,
	       bool aligned)
{
	struct table *t = table_of(x, variable);
	struct node entry = scalar_like(type);
	struct graph *g = &x->g;
	int size = entry.width / 8;
	int64_t count = size ? t->size / size : 0;

	if (!t->bytes || !count || entry.width % 8)
		return -1;
	if (is_constant(g, offset)) {
		if (node_at(g, offset)->bits > (uint64_t)(t->size - size))
			return -1;
		entry.bits = entry_at(t, (int64_t)node_at(g, offset)->bits, size);
		return intern(g, entry);
	}
	if (!aligned || entry.real)
		return -1;
	/* A read outside a table is undefined, as one outside a private array is. */
	if (is_data(g, offset) || count > MAX_TREE_ENTRIES || x->table_nodes > MAX_TREE_NODES)
		return any_entry(x, t, entry);
	x->table_nodes += 3 * (int)count;
	return tree(g, t, offset, entry, 0, count);
}
