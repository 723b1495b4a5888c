#include "analyzer/source/flatten.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "passes/base/file.h"
#include "passes/base/text.h"

enum { DEFINED = 1, UNDEFINED = 2 };

struct header {
	const char *path, *text, *guard;
	int number;
	bool guarded, once; /* a second #include adds nothing */
	int open; /* copies of it that are being written */
	int level; /* 1 + that of the conditional within which it is present, or 0 */
	struct header *earlier;
};

struct open_file {
	struct open_file *parent;
	struct header *header;
	const char *at;
	const char *name; /* as a string literal, and a newline */
	unsigned line;
	int conditionals; /* that are open in it */
	bool spliced; /* its lines have moved, and a compiler that skips a #line does not know */
};

/* Past blanks, block comments and escaped newlines. */
static const char *skip_blanks(const char *at)
{
	for (;;) {
		at += strspn(at, " \t\r\f\v");
		if (starts_with(at, "/*"))
			at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
		else if (starts_with(at, "\\\n") || starts_with(at, "\\\r\n"))
			at = strchr(at, '\n') + 1;
		else
			return at;
	}
}

/* Past the logical line. */
static const char *next_line(const char *at)
{
	for (char until = 0; *(at = until ? at : skip_blanks(at)) && *at != '\n'; at++) {
		if (*at == '\\' && at[1])
			at += starts_with(at, "\\\r\n") ? 2 : 1;
		else if (until)
			until = *at == until ? 0 : until;
		else if (*at == '"' || *at == '\'' || starts_with(at, "//"))
			until = *at == '/' ? '\n' : *at;
	}
	return at + (*at == '\n');
}

/* What follows the directive, if the line is one whose name starts with "name"; else NULL. */
static const char *directive(const char *line, const char *name)
{
	line = skip_blanks(line);
	if (*line != '#' || !starts_with(line = skip_blanks(line + 1), name))
		return NULL;
	while (isalpha((unsigned char)*line))
		line++;
	return skip_blanks(line);
}

static const char *next_code(const char *line)
{
	while (*skip_blanks(line) == '\n' || starts_with(skip_blanks(line), "//"))
		line = next_line(line);
	return skip_blanks(line);
}

static uint64_t name_key(const char *name)
{
	return XXH3_64bits(name, strcspn(name, " \t\r\n/(="));
}

static int *uses_of(struct flattener *f, const char *name)
{
	return &map_put(f->arena, &f->macros, KEY(name_key(name)))->number;
}

/* X, if all of it lies in #ifndef X, #define X, ... #endif; else NULL. */
static const char *guard_of(const char *text)
{
	const char *line = next_code(text), *tested = directive(line, "ifndef");
	const char *defined = directive(line = next_code(next_line(line)), "define");
	int open = 1;

	if (!tested || !defined || name_key(tested) != name_key(defined))
		return NULL;
	for (; *line && open; line = next_line(line)) {
		if (open == 1 && directive(line, "el"))
			return NULL;
		open += directive(line, "if") ? 1 : directive(line, "endif") ? -1 : 0;
	}
	return *next_code(line) ? NULL : tested;
}

/* NULL if there is no such file. "text" is NULL if it has not been read. */
static struct header *header_at(struct flattener *f, const char *path, const char *text)
{
	struct program *p = f->program;
	struct stat info;
	union slot *slot;
	struct header *h;
	char *read = NULL;

	if (stat(path, &info) || (!text && !S_ISREG(info.st_mode)))
		return NULL;
	slot = map_put(f->arena, &f->headers, KEY(info.st_dev, info.st_ino));
	if (slot->pointer || (!text && file_read(path, &read, NULL, NULL)))
		return slot->pointer;
	slot->pointer = h = NEW(f->arena, struct header, 1);
	h->path = arena_printf(f->arena, "%s", path);
	h->text = arena_printf(f->arena, "%s", text ? text : read);
	h->guard = guard_of(skip_bom(h->text));
	h->guarded = h->guard && !*uses_of(f, h->guard);
	h->number = p->header_count;
	PUSH(f->arena, p->headers, p->header_count, h->path);
	free(read);
	return h;
}

static struct header *find_header(struct flattener *f, const char *spelled)
{
	const struct options *o = &f->program->options;
	const char *from = f->file->header->path, *name;
	struct header *h;

	if (*spelled != '"' && *spelled != '<')
		return NULL;
	name = arena_printf(f->arena, "%.*s", (int)strcspn(spelled + 1, "\">\n"), spelled + 1);
	h = header_at(f,
		      arena_printf(f->arena, "%.*s%s", *name == '/' ? 0 : path_folder_length(from),
				   from, name),
		      NULL);
	for (int i = 0; !h && i < o->folder_count; i++)
		h = header_at(f, arena_printf(f->arena, "%s/%s", o->folders[i], name), NULL);
	return h ? h : header_at(f, name, NULL);
}

/* Moves past the logical line, and with "copy" writes it, with plain newlines. */
static void pass_line(struct flattener *f, bool copy)
{
	struct open_file *file = f->file;

	for (const char *end = next_line(file->at); file->at < end; file->at++) {
		file->line += *file->at == '\n';
		if (*file->at == '\n' || (copy && !starts_with(file->at, "\r\n")))
			fputc_unlocked(*file->at, f->out);
	}
}

static void open_file(struct flattener *f, struct header *h)
{
	struct open_file file = {
		f->file, h, skip_bom(h->text), line_name(f->arena, basename(h->path)), 1, 0, false};

	if (f->file && strstr(h->text, "once"))
		fprintf(f->out, "#ifndef CLREACH_ONCE_%d\n", h->number);
	if (f->file) {
		f->file->spliced = true;
		fprintf(f->out, "#line 1 %s", file.name);
	}
	f->file = arena_copy(f->arena, &file, sizeof(file));
	h->open++;
}

static void copy_to(struct flattener *f, const char *end);

static void close_file(struct flattener *f)
{
	struct header *h = f->file->header;

	copy_to(f, NULL);
	f->file = f->file->parent;
	fprintf(f->out, "\n\n%s#line %u %s", strstr(h->text, "once") ? "#endif\n" : "",
		f->file->line, f->file->name);
	h->open--;
	if ((h->guarded || h->once) && !h->level) {
		h->level = 1 + f->level;
		h->earlier = f->present;
		f->present = h;
	}
}

/* For an #include that adds nothing here, and may elsewhere. */
static void splice_unused(struct flattener *f, struct header *h)
{
	pass_line(f, !h);
	if (!h || h->open || (h->level && !(h->guard && *uses_of(f, h->guard) & UNDEFINED)))
		return;
	if ((size_t)ftell(f->out) > FILE_LIMIT)
		die(EXIT_REFUSED, "with its headers the source is larger than %zu MiB",
		    FILE_LIMIT >> 20);
	open_file(f, h);
	close_file(f);
}

static void end_branch(struct flattener *f, bool is_last)
{
	struct open_file *file = f->file;
	bool is_guard = file->header->guarded && file->conditionals == 1;

	for (; !is_guard && f->present && f->present->level > f->level;
	     f->present = f->present->earlier)
		f->present->level = 0;
	file->conditionals -= is_last;
	f->level -= is_last && !is_guard;
	if (file->spliced)
		fprintf(f->out, "\n#line %u %s", file->line, file->name);
}

/* Copies the innermost file up to the line that holds "end", or all of it. */
static void copy_to(struct flattener *f, const char *end)
{
	struct open_file *file = f->file;

	while (*file->at && (!end || next_line(file->at) <= end)) {
		const char *line = file->at, *rest = directive(line, "pragma");
		bool once = file->parent && rest && starts_with(rest, "once");

		if (directive(line, "include")) {
			splice_unused(f, find_header(f, directive(line, "include")));
			continue;
		}
		if (once)
			fprintf(f->out, "#define CLREACH_ONCE_%d", file->header->number);
		file->header->once |= once && file->conditionals == file->header->guarded;
		pass_line(f, !once);
		if (directive(line, "if")) {
			f->level += file->conditionals++ || !file->header->guarded;
		} else if (directive(line, "el") || directive(line, "endif")) {
			end_branch(f, directive(line, "endif"));
		} else if ((rest = directive(line, "define"))) {
			*uses_of(f, rest) |= DEFINED;
		} else if ((rest = directive(line, "undef"))) {
			*uses_of(f, rest) |= UNDEFINED;
		} else if ((rest = directive(line, "line")) && isdigit((unsigned char)*rest)) {
			file->line = strtoul(rest, (char **)&rest, 10);
			if (*(rest = skip_blanks(rest)) == '"')
				file->name = arena_printf(f->arena, "%.*s\n",
							  (int)strcspn(rest, "\r\n"), rest);
		}
	}
}

void flatten_start(struct flattener *f, const char *text)
{
	struct header main = {.path = f->program->files[0].path, .text = text};

	for (int i = 0; i < f->program->options.word_count; i++)
		if (starts_with(f->program->options.words[i], "-D"))
			*uses_of(f, f->program->options.words[i] + 2) |= DEFINED;
	f->program->headers = NULL;
	f->program->header_count = 0;
	f->out = open_memstream(&f->text, &f->size);
	if (!f->out)
		die(EXIT_REFUSED, "out of memory");
	open_file(f, arena_copy(f->arena, &main, sizeof(main)));
}

void flatten_include(struct flattener *f, const struct inclusion *in)
{
	struct header *h;

	for (; f->depth > in->depth; f->depth--)
		close_file(f);
	copy_to(f, f->file->header->text + in->offset);
	h = header_at(f, in->path, in->text);
	if (!h)
		die(EXIT_REFUSED, "%s: cannot read: %m", in->path);
	if (in->text) {
		pass_line(f, false);
		open_file(f, h);
		f->depth++;
	} else {
		splice_unused(f, h);
	}
}

void flatten_finish(struct flattener *f)
{
	for (; f->depth; f->depth--)
		close_file(f);
	copy_to(f, NULL);
	if (fclose(f->out))
		die(EXIT_REFUSED, "out of memory");
	f->program->flat = f->text;
}
