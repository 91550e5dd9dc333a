/* Stands in for glslang or z3 on Windows, to show how hone starts other programs there.
 *
 * As z3, it answers each question with $ANSWER, or never if that is unset. As glslang, it copies
 * $MODULE to its output. If that is unset, it fails and prints its arguments. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>

static int solve(void)
{
    char line[4096];
    const char *answer = getenv("ANSWER");
    while (fgets(line, sizeof line, stdin)) {
        if (answer && strstr(line, "(echo "))
            printf("%s\nend-of-reply\n", answer);
        fflush(stdout);
    }
    return 0;
}

int wmain(int argc, wchar_t **argv)
{
    if (argc == 2 && !wcscmp(argv[1], L"-in"))
        return solve();
    const wchar_t *module = _wgetenv(L"MODULE");
    for (int i = 1; i < argc; i++) {
        char word[4096];
        if (module && !wcscmp(argv[i], L"-o"))
            return !CopyFileW(module, argv[i + 1], FALSE);
        WideCharToMultiByte(CP_UTF8, 0, argv[i], -1, word, sizeof word, NULL, NULL);
        printf("<%s>", word);
    }
    return 1;
}
#endif
