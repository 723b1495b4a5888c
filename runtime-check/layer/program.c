#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "passes/base/file.h"
#include "runtime-check/analysis/cache.h"
#include "runtime-check/layer/layer.h"

enum { MAX_DEVICES = 64 };

static void forget_builds(struct program *p)
{
	for (struct subject *next; p->subjects; p->subjects = next) {
		next = p->subjects->next;
		subject_free(p->subjects);
	}
	for (struct code *next; p->codes; p->codes = next) {
		next = p->codes->next;
		reach_summary_free(p->codes->summary);
		traced_program_free(&p->codes->traced);
		free(p->codes);
	}
}

static void program_free(void *record)
{
	struct program *p = record;

	forget_builds(p);
	for (cl_uint i = 0; i < p->part_count; i++)
		record_drop(p->parts[i]);
	free(p->parts);
	free(p->source);
	free(p->options);
	free(p->headers);
}

struct program *program_find(cl_program key)
{
	struct program *p = record_find(key, program_free);

	return p ? p : record_create(key, sizeof(*p), program_free);
}

/* Takes "source". */
static struct program *create(cl_program key, cl_context context, char *source)
{
	struct program *p = record_create(key, sizeof(*p), program_free);

	if (!p) {
		free(source);
		return NULL;
	}
	p->context = context;
	p->source = source;
	if (source)
		snprintf(p->name, sizeof(p->name), "source-%.8s.cl", hash_source(source).hex);
	return p;
}

void program_from_source(cl_program key, cl_context context, cl_uint count, const char **texts,
			 const size_t *lengths)
{
	char *source = NULL;
	size_t size;
	FILE *out = open_memstream(&source, &size);

	for (cl_uint i = 0; out && i < count; i++)
		fwrite(texts[i], 1,
		       strnlen(texts[i], lengths && lengths[i] ? lengths[i] : SSIZE_MAX), out);
	if (out && fclose(out)) {
		free(source);
		source = NULL;
	}
	create(key, context, source);
}

static char *copy_of(const cJSON *object, const char *key)
{
	const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));

	return text ? strdup(text) : NULL;
}

void program_from_binary(cl_program key, cl_context context, const unsigned char *binary,
			 size_t size)
{
	cJSON *known = cache_load_json(hash_bytes(binary, size));
	struct program *p = create(key, context, copy_of(known, "source"));

	if (p) {
		p->options = copy_of(known, "options");
		p->headers = copy_of(known, "headers");
	}
	cJSON_Delete(known);
}

void program_from_parts(cl_program key, cl_uint count, const cl_program *parts)
{
	struct program *p = create(key, NULL, NULL);

	if (p)
		p->parts = calloc(count, sizeof(struct program *));
	for (cl_uint i = 0; p && p->parts && i < count; i++)
		p->parts[p->part_count++] = record_share(program_find(parts[i]));
}

static struct code *code_for(struct program *p, cl_device_id device)
{
	struct code *c = p->codes;

	while (c && c->device != device)
		c = c->next;
	if (c || !p->source || !p->options || !(c = calloc(1, sizeof(*c))))
		return c;
	c->next = p->codes;
	c->device = device;
	p->codes = c;
	c->summary = summary_resolve(&(struct build){p->context, &device, 1, p->source, p->options},
				     NULL, &c->why);
	if (c->summary && p->headers && *p->headers &&
	    strcmp(p->headers, c->summary->summary.origin.flat_hash) != 0) {
		error_set(&c->why, REACH_ERROR_ANALYZER,
			  "a header has changed since its binary was built");
		reach_summary_free(c->summary);
		c->summary = NULL;
	}
	return c;
}

/* Puts the headers in a folder of the run, and returns the options with that. */
static char *with_headers(const char *options, cl_uint count, const cl_program *headers,
			  const char **names)
{
	char *folder, *result = NULL;
	bool ok;

	if (asprintf(&folder, "%s/XXXXXX", journal_open()) < 0)
		return NULL;
	ok = mkdtemp(folder);
	for (cl_uint i = 0; ok && i < count; i++) {
		const struct program *header = program_find(headers[i]);
		char *path;

		ok = header && header->source && !strstr(names[i], "..") &&
		     asprintf(&path, "%s/%s", folder, names[i]) >= 0;
		if (!ok)
			break;
		make_folders(path);
		ok = !file_write(path, header->source, strlen(header->source), 0600, NULL);
		free(path);
	}
	if (ok && asprintf(&result, "-I \"%s\" %s", folder, options) < 0)
		result = NULL;
	free(folder);
	return result;
}

static cl_uint devices_of(cl_program key, cl_device_id devices[MAX_DEVICES])
{
	size_t size = 0;

	return clGetProgramInfo(key, CL_PROGRAM_DEVICES, MAX_DEVICES * sizeof(cl_device_id),
				devices, &size)
		       ? 0
		       : size / sizeof(cl_device_id);
}

void program_compile(cl_program key, const char *options, cl_uint header_count,
		     const cl_program *headers, const char **names)
{
	struct program *p = program_find(key);
	cl_device_id devices[MAX_DEVICES];

	/* The driver refuses to build a program that has kernels. */
	if (!p || !p->source || p->kernel_count)
		return;
	if (p->handle.references > 1 && !p->headers) { /* what was linked from it stays as it is */
		int retained = p->handle.retained;

		p = create(key, p->context, strdup(p->source));
		if (!p || !p->source)
			return;
		p->handle.retained = retained;
	}
	if (!p->headers) {
		forget_builds(p);
		free(p->options);
		options = options ? options : "";
		p->options = header_count ? with_headers(options, header_count, headers, names)
					  : strdup(options);
	}
	/* The headers may be gone by the first launch. */
	for (cl_uint i = 0, count = strstr(p->source, "include") ? devices_of(key, devices) : 0;
	     i < count; i++)
		code_for(p, devices[i]);
}

void program_save_binaries(cl_program key, unsigned char **binaries)
{
	struct program *p = program_find(key);
	cl_device_id devices[MAX_DEVICES];
	size_t sizes[MAX_DEVICES];
	cl_uint count = devices_of(key, devices);

	if (!p || !p->source || !p->options ||
	    clGetProgramInfo(key, CL_PROGRAM_BINARY_SIZES, sizeof(sizes), sizes, NULL))
		return;
	for (cl_uint i = 0; i < count; i++) {
		const struct code *c =
			strstr(p->source, "include") ? code_for(p, devices[i]) : NULL;
		cJSON *known;

		if (!binaries[i] || !sizes[i] || (c && !c->summary))
			continue;
		known = cJSON_CreateObject();
		cJSON_AddStringToObject(known, "source", p->source);
		cJSON_AddStringToObject(known, "options", p->options);
		cJSON_AddStringToObject(known, "headers",
					c ? c->summary->summary.origin.flat_hash : "");
		cache_store_json(hash_bytes(binaries[i], sizes[i]), known);
	}
}

struct code *program_code(struct program **p, cl_device_id device, const char *kernel)
{
	struct program *whole = *p;
	struct code *c = whole ? code_for(whole, device) : NULL;
	const struct model *model;

	for (cl_uint i = 0; whole && i < whole->part_count; i++) {
		struct program *part = whole->parts[i];
		struct code *found = program_code(&part, device, kernel);
		bool has_it = found && found->summary &&
			      !summary_find(&found->summary->summary, kernel, &model, NULL);

		if (has_it || (found && !found->summary)) {
			*p = part;
			c = found;
		}
		if (has_it)
			break;
	}
	*p = c ? *p : NULL;
	return c;
}

static void report(void *record)
{
	for (struct subject *s = ((struct program *)record)->subjects; s; s = s->next)
		subject_report(s);
}

void programs_report(void)
{
	each_record(report, program_free);
}
