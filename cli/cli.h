/* What the subcommands share. The command is short-lived, so a failure ends it. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <getopt.h>
#include <stdio.h>

#include "passes/plan/launch.h"
#include "runtime-check/analysis/request.h"

enum { EXIT_REFUSED = 1, EXIT_WRONG_CALL = 2 };

/* Long options without a letter. A subcommand numbers its own from OPTION_OWN. */
enum { OPTION_OPTIONS = 256, OPTION_FORMAT, OPTION_OWN };

#define COMMON_OPTIONS                                                              \
	{"help", no_argument, NULL, 'h'}, {"output", required_argument, NULL, 'o'}, \
		{"options", required_argument, NULL, OPTION_OPTIONS},               \
	{                                                                           \
		"format", required_argument, NULL, OPTION_FORMAT                    \
	}

struct command {
	const char *name, *help;
	const struct option *table;
	int argc;
	char **argv;
	struct arena arena;
	struct request request; /* the files and the build options */
	const char **inputs; /* the files, and after run_analyzer their headers */
	int input_count;
	const char *output; /* NULL for standard output */
	bool as_text;
};

int analyze_command(struct command *c);
int footprint_command(struct command *c);

/* command.c */

__attribute__((noreturn, format(printf, 2, 3))) void quit(int status, const char *format, ...);

/* Ends the command unless the status is REACH_OK. */
void must(reach_status status, const reach_error *err);

/* Handles the common options, and returns the subcommand's own; at the end, -1. */
int next_option(struct command *c);
/* The caller frees it, after run_analyzer. "-" is standard input. */
char *read_first_file(struct command *c, size_t *size);
struct reply run_analyzer(struct command *c);

/* Ends the command if "output", which may be NULL, would replace an input. */
void protect_inputs(const struct command *c, const char *output);

/* Nothing reaches the file, or standard output for a NULL path, until it is closed. */
struct output {
	FILE *stream;
	char *text;
	size_t size;
};

FILE *output_open(struct output *out);
void output_close(struct output *out, const char *path);

/* binding.c: the options that describe a launch. */

struct binding {
	const char *global, *local, *offset, *groups;
	const char **args, **sizes;
	int arg_count, size_count;
};

struct geometry bind_geometry(const struct binding *b, const struct model *m);
void bind_arguments(const struct binding *b, struct launch *l, struct arena *arena);

#endif
