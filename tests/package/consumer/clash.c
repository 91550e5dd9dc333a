/* An engine's own names, which libhone uses inside too. */
int util_fail = 1, ir_print = 2, spv_read = 3, spv_names = 4;
