// The C++ peer. It is a library of its own, so that hmtop builds without a C++ compiler.
#include <algorithm>
#include <cerrno>
#include <fstream>

#include "bench.h"

int bench_ofstream(pass *pass, const char *path, size_t size, char *buffer, size_t buffer_size) {
    // Without `in` the file is truncated, which makes ext4 write it out when it is closed.
    std::ofstream file(path, std::ios::binary | std::ios::in);
    while (file && pass->done < size) {
        size_t step = std::min<size_t>(buffer_size, size - pass->done);
        bench_write(pass, buffer, step);
        file.write(buffer, static_cast<std::streamsize>(step));
    }
    return file.flush() ? 0 : EIO;
}

int bench_ifstream(pass *pass, const char *path, size_t size, char *buffer, size_t buffer_size) {
    std::ifstream file(path, std::ios::binary);
    while (file && pass->done < size) {
        size_t step = std::min<size_t>(buffer_size, size - pass->done);
        file.read(buffer, static_cast<std::streamsize>(step));
        bench_read(pass, buffer, step);
    }
    return file ? 0 : EIO;
}
