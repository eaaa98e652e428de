/* The two profiles of a comparison. */
#ifndef PK_KIND_SIDE_H
#define PK_KIND_SIDE_H

/* Indexes every array of two. */
enum pk_side { PK_OLD, PK_NEW, PK_SIDES };

#endif
