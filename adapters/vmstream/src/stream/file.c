/* Blocks to and from a file. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stream.h"

int file_check(int fd, enum ends ends, size_t *size) {
    struct stat status;
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || fstat(fd, &status)) return errno;
    if ((flags & O_ACCMODE) == (ends == FROM_FILE ? O_WRONLY : O_RDONLY)) return EBADF;
    /* O_APPEND makes pwrite ignore its offset. */
    if (!S_ISREG(status.st_mode) || (ends == TO_FILE && flags & O_APPEND)) return EINVAL;
    *size = (size_t)status.st_size;
    return 0;
}

/* Returns how many of the block's bytes are within the stream. */
static size_t transfer(vms_stream *stream, size_t block, char *at) {
    size_t offset = block * stream->block_size, length = counter_get(&stream->length);
    size_t size = offset < length ? min(stream->block_size, length - offset) : 0;
    for (size_t done = 0; done < size && !counter_get(&stream->file_error);) {
        off_t place = (off_t)(offset + done);
        ssize_t moved = stream->ends == FROM_FILE ? pread(stream->fd, at + done, size - done, place)
                                                  : pwrite(stream->fd, at + done, size - done, place);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved == 0 || errno != EINTR)
            counter_set(&stream->file_error, moved ? errno : EIO); /* EIO: the file has shrunk */
    }
    return size;
}

bool file_read_block(vms_stream *stream, size_t block, char *to) {
    size_t size = transfer(stream, block, to);
    memset(to + size, 0, stream->block_size - size);
    return !counter_get(&stream->file_error);
}

void file_write_block(vms_stream *stream, size_t block, const char *from) { transfer(stream, block, (char *)from); }

int file_finish(vms_stream *stream) {
    if (stream->file_error) return (int)stream->file_error;
    return ftruncate(stream->fd, (off_t)stream->length) ? errno : 0;
}
