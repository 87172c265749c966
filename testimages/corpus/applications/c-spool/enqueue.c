#include <stdio.h>
#include <stdlib.h>

int main(void) {
    char name[256];
    snprintf(name, sizeof name, "%s/next.msg", getenv("SPOOL_DIR"));
    FILE *out = fopen(name, "w");
    if (!out) {
        perror(name);
        return 1;
    }
    fputs("hello\n", out);
    return fclose(out);
}
