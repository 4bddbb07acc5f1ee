#!/bin/sh
# Writes the man page from the command's own help, so that the two cannot differ.
#   man_page.sh TPUSLICE OUTPUT
set -eu
tpuslice=$1

verbatim() {
    echo .nf
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/^/\\\&/'
    echo .fi
}

{
    echo ".TH TPUSLICE 1 \"\" \"$("$tpuslice" --version)\""
    printf '.SH NAME\ntpuslice \\- emulate a TPU slice over MPI\n.SH DESCRIPTION\n'
    "$tpuslice" --help | verbatim
    for command in $("$tpuslice" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p'); do
        echo ".SH \"TPUSLICE $(echo "$command" | tr '[:lower:]' '[:upper:]')\""
        "$tpuslice" help "$command" | verbatim
    done
    printf '.SH "SEE ALSO"\n.BR mpirun (1),\nand the manual in share/doc/tpuslice.\n'
} >"$2"
