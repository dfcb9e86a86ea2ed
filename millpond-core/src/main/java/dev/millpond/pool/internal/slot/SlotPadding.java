package dev.millpond.pool.internal.slot;

/** Keeps a slot's word off the cache line of whatever lies before it; the slot's own fields pad the other side. */
abstract class SlotPadding {
    long pad1;
    long pad2;
    long pad3;
    long pad4;
    long pad5;
    long pad6;
    long pad7;
}
