package dev.millpond.jdbc.internal.cluster;

/** An offset in PostgreSQL's write-ahead log. It says nothing of the timeline. */
record Lsn(long offset) implements Position {
    private static final int PAGE_HEADER = 24;
    private static final int SEGMENT_HEADER = 40;

    /** Returns the end of the last record. At a page's edge the next one goes after the header, where replay never stops. */
    static Lsn ofInsert(long insert, long pageSize, long segmentSize) {
        if (insert % segmentSize == SEGMENT_HEADER) {
            return new Lsn(insert - SEGMENT_HEADER);
        }
        return new Lsn(insert % pageSize == PAGE_HEADER ? insert - PAGE_HEADER : insert);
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
