#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "passes/region/json.h"
#include "runtime-check/layer/layer.h"

/* Past these a region is rounded, in the direction that reports less. */
enum { MAX_SPANS = 4096, MAX_WORK = 40000 };

static void *usages; /* of the buffers that are gone, by name and size */
static region scratch, moved[2];

static bool combine(const region *a, enum region_op op, const region *b)
{
	region_combine(&scratch, a, op, b, &(long){MAX_WORK});
	return !scratch.failed && scratch.count <= MAX_SPANS;
}

static void grow(region *r, const region *more)
{
	if (!more->count ||
	    (r->count == 1 && r->spans->count == 1 && r->spans->start <= region_start(more) &&
	     region_end(r) >= region_end(more)))
		return;
	if (combine(r, REGION_UNION, more))
		region_swap(r, &scratch);
	else
		region_set_range(
			r, r->count ? MIN(region_start(r), region_start(more)) : region_start(more),
			MAX(region_end(r), region_end(more)));
}

static int64_t bytes_in(const region *a, enum region_op op, const region *b)
{
	combine(a, op, b);
	return scratch.failed ? 0 : region_bytes(&scratch);
}

static void update_unread(struct memory *m, enum region_op op, const region *r)
{
	if (op == REGION_SUBTRACT && !m->unread.count)
		return;
	if (combine(&m->unread, op, r))
		region_swap(&m->unread, &scratch);
	else
		region_clear(&m->unread);
}

static int by_name(const void *x, const void *y)
{
	const struct usage *a = x, *b = y;

	return a->size != b->size ? a->size < b->size ? -1 : 1 : strcmp(a->name, b->name);
}

/* Adds its usage to that of the buffers like it. */
static void settle(void *record)
{
	struct memory *m = record;
	struct usage *own = &m->usage, *total, **found;

	if (m->root != m || (!*own->name && !own->moved[0] && !own->moved[1]))
		return;
	own->wasted[0] += region_bytes(&m->unread);
	found = tfind(own, &usages, by_name);
	total = found ? *found : calloc(1, sizeof(*total));
	if (total && !found) {
		memcpy(total->name, own->name, sizeof(own->name));
		total->size = own->size;
		if (!tsearch(total, &usages, by_name)) {
			free(total);
			return;
		}
	}
	if (!total)
		return;
	total->count++;
	for (int down = 0; down < 2; down++) {
		total->moved[down] += own->moved[down];
		total->wasted[down] += m->is_opaque ? 0 : own->wasted[down];
	}
	for (int flow = 0; flow < FLOW_COUNT; flow++)
		grow(&total->bytes[flow], &own->bytes[flow]);
}

static void memory_free(void *record)
{
	struct memory *m = record;

	settle(m);
	if (m->root != m)
		record_drop(m->root);
	region_free(&m->written);
	region_free(&m->changed);
	region_free(&m->unread);
	for (int flow = 0; flow < FLOW_COUNT; flow++)
		region_free(&m->usage.bytes[flow]);
}

struct memory *memory_find(cl_mem key)
{
	return key ? record_find(key, memory_free) : NULL;
}

void memory_create(cl_mem key, cl_mem parent, size_t origin, size_t size, cl_mem_flags flags)
{
	const cl_mem_flags modes = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
	struct memory *root = memory_find(parent), *m = record_create(key, sizeof(*m), memory_free);

	if (!m)
		return;
	m->root = root ? record_share(root) : m;
	m->origin = root ? (int64_t)origin : 0;
	m->usage.size = m->size = (int64_t)size;
	m->flags = root && !(flags & modes) ? root->flags & modes : flags;
	m->is_opaque = parent && !root;
	if (flags & CL_MEM_COPY_HOST_PTR)
		memory_flow(m, FLOW_UPLOAD, NULL, NULL);
	if (flags & CL_MEM_USE_HOST_PTR)
		memory_initialise(m, NULL);
}

static const region *in_root(const struct memory *m, const region *bytes, region *out)
{
	if (bytes && !m->origin && !bytes->failed)
		return bytes;
	if (bytes && !bytes->failed)
		region_move(out, bytes, m->origin);
	else
		region_set_range(out, m->origin, m->origin + m->size);
	return out;
}

void memory_initialise(struct memory *m, const region *bytes)
{
	if (!m)
		return;
	bytes = in_root(m, bytes, &moved[0]);
	grow(&m->root->written, bytes);
	grow(&m->root->changed, bytes);
}

void memory_flow(struct memory *m, enum flow flow, const region *may, const region *must)
{
	struct memory *root = m ? m->root : NULL;

	if (!m || (may && region_is_empty(may)))
		return;
	if (flow == FLOW_WRITE || flow == FLOW_UPLOAD)
		memory_initialise(m, may);
	may = in_root(m, may, &moved[0]);
	must = in_root(m, must, &moved[1]);
	grow(&root->usage.bytes[flow], may);
	if ((flow == FLOW_WRITE || flow == FLOW_UPLOAD) && root->unread.count)
		root->usage.wasted[0] += bytes_in(&root->unread, REGION_INTERSECT, must);
	/* A byte that may or may not be written has to be there too. */
	if (flow != FLOW_DOWNLOAD)
		update_unread(root, flow == FLOW_UPLOAD ? REGION_UNION : REGION_SUBTRACT, may);
	if (flow == FLOW_DOWNLOAD)
		root->usage.wasted[1] += bytes_in(may, REGION_SUBTRACT, &root->changed);
	if (flow < FLOW_UPLOAD)
		return;
	root->usage.moved[flow == FLOW_DOWNLOAD] += region_bytes(may);
	if (combine(&root->changed, REGION_SUBTRACT, may))
		region_swap(&root->changed, &scratch);
}

static void report_usage(const void *node, VISIT when, int depth)
{
	static const char *const flows[] = {"read", "write", "upload", "download"};
	const struct usage *u = *(const struct usage *const *)node;
	cJSON *entry;

	(void)depth;
	if (when != postorder && when != leaf)
		return;
	entry = journal_entry("buffer", "");
	cJSON_AddStringToObject(entry, "name", *u->name ? u->name : "(no kernel's argument)");
	cJSON_AddItemToObject(entry, "size", integer_json(u->size));
	cJSON_AddItemToObject(entry, "count", integer_json(u->count));
	for (int flow = 0; flow < FLOW_COUNT; flow++) {
		cJSON *set =
			add_region(cJSON_AddObjectToObject(entry, flows[flow]), &u->bytes[flow]);

		if (flow < FLOW_UPLOAD)
			continue;
		cJSON_AddItemToObject(set, "moved", integer_json(u->moved[flow - FLOW_UPLOAD]));
		cJSON_AddItemToObject(set, "wasted", integer_json(u->wasted[flow - FLOW_UPLOAD]));
	}
	journal_write(entry);
}

void memory_report(void)
{
	each_record(settle, memory_free);
	twalk(usages, report_usage);
}
