// Optimizes standard input to standard output, from C++.
#include <hone/hone.h>

#include <iostream>
#include <iterator>
#include <memory>
#include <string>

int main()
{
    std::string input(std::istreambuf_iterator<char>(std::cin), {});
    std::unique_ptr<hone_context, void (*)(hone_context *)> context(hone_context_create(),
                                                                    hone_context_destroy);
    const uint32_t *words;
    size_t size;
    if (hone_optimize(context.get(), nullptr, input.data(), input.size(), &words, &size) != HONE_OK)
        return 1;
    std::cout.write(reinterpret_cast<const char *>(words), static_cast<std::streamsize>(size));
}
