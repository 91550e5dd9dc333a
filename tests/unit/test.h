/* cmocka, after the headers that it expects. */
#ifndef HONE_TESTS_TEST_H
#define HONE_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
