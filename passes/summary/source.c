#include "passes/summary/source.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static struct hash spelled(XXH128_hash_t value)
{
	struct hash hash;

	snprintf(hash.hex, sizeof(hash.hex), "%016llx%016llx", (unsigned long long)value.high64,
		 (unsigned long long)value.low64);
	return hash;
}

struct hash hash_bytes(const void *bytes, size_t size)
{
	return spelled(XXH3_128bits(bytes, size));
}

const char *skip_bom(const char *text)
{
	return strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3;
}

struct hash hash_source(const char *text)
{
	const char *at = skip_bom(text), *end = at + strlen(at), *cut;
	XXH3_state_t state;

	while (end > at && (end[-1] == '\n' || end[-1] == '\r'))
		end--;
	XXH3_INITSTATE(&state);
	XXH3_128bits_reset(&state);
	for (; (cut = memmem(at, end - at, "\r\n", 2)); at = cut + 1)
		XXH3_128bits_update(&state, at, cut - at);
	XXH3_128bits_update(&state, at, end - at);
	return spelled(XXH3_128bits_digest(&state));
}

/* Double quotes keep spaces in a word, and a backslash keeps a quote. NULL at the end. */
static const char *next_word(const char **text, struct arena *arena)
{
	const char *at = *text + strspn(*text, " \t\r\n\f\v");
	bool quoted = false;
	char *word = NULL;
	size_t length = 0;

	if (!*at)
		return NULL;
	for (; *at && (quoted || !isspace((unsigned char)*at)); at++) {
		if (*at == '"') {
			quoted = !quoted;
			continue;
		}
		at += at[0] == '\\' && (at[1] == '"' || (quoted && at[1] == '\\'));
		PUSH(arena, word, length, *at);
	}
	PUSH(arena, word, length, 0);
	*text = at;
	return word;
}

static bool matches(const char *word, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, word, 0))
		patterns++;
	return *patterns;
}

void options_parse(struct options *o, const char *text, struct arena *arena)
{
	static const char *const understood[] = {"-[DU]?*",
						 "-cl-std=CL[123].[012]",
						 "-cl-single-precision-constant",
						 "-cl-fast-relaxed-math",
						 "-cl-unsafe-math-optimizations",
						 "-cl-finite-math-only",
						 NULL};
	/* The analysis allows for these whether they are given or not. */
	static const char *const harmless[] = {"-w",
					       "-W*",
					       "-g",
					       "-O[0-9sz]",
					       "-cl-opt-disable",
					       "-cl-mad-enable",
					       "-cl-denorms-are-zero",
					       "-cl-no-signed-zeros",
					       "-cl-strict-aliasing",
					       "-cl-kernel-arg-info",
					       "-cl-fp32-correctly-rounded-divide-sqrt",
					       "-cl-uniform-work-group-size",
					       "-cl-no-subgroup-ifp",
					       "-cl-nv-*",
					       "-cl-intel-*",
					       NULL};

	for (const char *word; (word = next_word(&text, arena));) {
		if (!fnmatch("-[DUI]", word, 0)) {
			const char *value = next_word(&text, arena);

			word = arena_printf(arena, "%s%s", word, value ? value : "");
		}
		if (!fnmatch("-I?*", word, 0)) {
			PUSH(arena, o->folders, o->folder_count, word + 2);
			continue;
		}
		PUSH(arena, o->passed, o->passed_count, word);
		if (!matches(word, harmless)) {
			PUSH(arena, o->words, o->word_count, word);
			if (!o->unknown && !matches(word, understood))
				o->unknown = word;
		}
	}
}

const char *options_quote(const char *word, struct arena *arena)
{
	size_t name = strcspn(word, "=\"\\ \t\r\n\f\v");
	char *quoted, *at;

	if (!strpbrk(word, "\" \t\r\n\f\v"))
		return word;
	at = quoted = arena_alloc(arena, 2 * strlen(word) + 3);
	/* Drivers take quotes around a macro's value, and not around its name. */
	if (word[name] == '=') {
		at = mempcpy(at, word, name + 1);
		word += name + 1;
	}
	for (*at++ = '"'; *word; *at++ = *word++)
		if (*word == '"' || *word == '\\')
			*at++ = '\\';
	*at = '"';
	return quoted;
}

static const char *joined(const char *const *words, int count, struct arena *arena)
{
	size_t room = 1;
	char *text, *at;

	for (int i = 0; i < count; i++)
		room += 2 * strlen(words[i]) + 3;
	at = text = arena_alloc(arena, room);
	for (int i = 0; i < count; i++)
		at = stpcpy(stpcpy(at, i ? " " : ""), options_quote(words[i], arena));
	return text;
}

const char *options_canonical(const struct options *o, struct arena *arena)
{
	return joined(o->words, o->word_count, arena);
}

const char *options_passed(const struct options *o, struct arena *arena)
{
	return joined(o->passed, o->passed_count, arena);
}

const char *line_name(struct arena *arena, const char *path)
{
	char *escaped = arena_alloc(arena, 4 * strlen(path) + 1), *at = escaped;

	for (const unsigned char *c = (const unsigned char *)path; *c; c++)
		at += sprintf(at, *c < ' ' || strchr("\"\\?", *c) ? "\\%03o" : "%c", *c);
	return arena_printf(arena, "\"%s\"\n", escaped);
}

const char *line_directive(struct arena *arena, unsigned line, const char *path)
{
	return arena_printf(arena, "#line %u %s", line, line_name(arena, path));
}
