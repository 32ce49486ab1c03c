#include <stdint.h>
#include <string.h>

struct greeting {
    uint8_t version;
    char name[32];
};

int read_greeting(struct greeting *out, const uint8_t *packet, size_t size)
{
    if (size < 2)
        return -1;
    memset(out, 0, sizeof *out);
    out->version = packet[0];
    size_t length = packet[1];
    if (length > size - 2)
        return -1;
    memcpy(out->name, packet + 2, length);
    return 0;
}
