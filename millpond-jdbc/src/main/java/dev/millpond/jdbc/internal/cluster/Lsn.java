package dev.millpond.jdbc.internal.cluster;

/** An offset in PostgreSQL's write-ahead log. It says nothing of the timeline. */
record Lsn(long offset) implements Position {
    private static final int PAGE_HEADER = 24;
    private static final int SEGMENT_HEADER = 40;

    /** More than any usual record takes. */
    private static final int LONG_RECORD = 65_536;

    /** Returns the end of the last record. At a page's edge the next one goes after the header, where replay never stops. */
    static Lsn ofInsert(long insert, long pageSize, long segmentSize) {
        if (insert % segmentSize == SEGMENT_HEADER) {
            return new Lsn(insert - SEGMENT_HEADER);
        }
        return new Lsn(insert % pageSize == PAGE_HEADER ? insert - PAGE_HEADER : insert);
    }

    /**
     * Returns how far a standby can get without more writes. Only what is flushed is sent, and an open transaction is flushed
     * by whole pages, which may end inside a record.
     */
    static Lsn ofFlush(long flush, Lsn end, long pageSize) {
        if (flush >= end.offset) {
            return end;
        }
        return new Lsn(flush % pageSize == 0 ? flush - LONG_RECORD : flush);
    }

    @Override
    public boolean reaches(Position primarys) {
        return primarys instanceof Lsn other && offset >= other.offset;
    }

    @Override
    public boolean exceeds(Position primarys) {
        return !primarys.reaches(this);
    }

    @Override
    public String text() {
        return "p" + Long.toHexString(offset);
    }
}
