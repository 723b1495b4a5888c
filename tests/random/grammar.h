/* The grammar of random kernels. In a rule, "$" and a letter stand for a symbol of the table in
 * grammar.c, or for one of these:
 *
 *	$T  a type of at least 32 bits    $N  any type    $W  int or uint    (each fixed in a rule)
 *	$A  the element type of a and b   $C  that of c   $D  that of data
 *	$n  the rule's own variable       $t  its type    $U  that type, promoted
 *	$+  from here on $n is a value    $#  a loop counter    $*  a pointer    $[  an array
 *	$-  from here on it is out of scope
 *	$=  $n is an existing value       $&  $n is an existing pointer      $]  an existing array
 *	$v  a value or counter in scope   $d  a dimension
 *	$B  statements    $L  those of a loop    $M  of a loop that "continue" would not step
 *	$j  a jump that is allowed here
 */
#ifndef TESTS_RANDOM_GRAMMAR_H
#define TESTS_RANDOM_GRAMMAR_H

#include <stdbool.h>

struct rule {
	int tame, wild; /* weights */
	const char *text;
};

struct symbol {
	char letter;
	char shallow; /* what stands in for it where expressions may grow no deeper, or 0 */
	const struct rule *rules; /* ends with a rule that has no text */
};

/* NULL if the letter is none of the table's. */
const struct symbol *grammar_symbol(char letter);

#endif
