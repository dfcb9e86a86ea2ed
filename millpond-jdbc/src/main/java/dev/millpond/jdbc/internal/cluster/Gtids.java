package dev.millpond.jdbc.internal.cluster;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A position of MariaDB's. Two servers may each have written a transaction of one number, so the writers are compared too.
 *
 * @param server the {@code server_id} of the server whose position it is
 * @param domain the domain that it writes in
 * @param heads the last transaction of each domain
 * @param known all that it is known to have: the last transaction of each writer
 */
record Gtids(long server, long domain, List<Gtid> heads, List<Gtid> known) implements Position {
    record Gtid(long domain, long writer, long sequence) {
        /** Reads a list such as {@code 0-1-100,1-2-7}. */
        static List<Gtid> parse(String list) {
            return Arrays.stream(list.split("[,_]"))
                    .filter(text -> !text.isBlank())
                    .map(text -> text.strip().split("-"))
                    .map(parts ->
                            new Gtid(Long.parseLong(parts[0]), Long.parseLong(parts[1]), Long.parseLong(parts[2])))
                    .toList();
        }

        String source() {
            return domain + "-" + writer;
        }
    }

    @Override
    public boolean reaches(Position primarys) {
        if (!(primarys instanceof Gtids other)) {
            return false;
        }
        for (Gtid head : other.heads) {
            // Whatever the primary wrote later comes after it too.
            if (!has(head, head.writer) && !has(head, other.server)) {
                return false;
            }
        }
        return true;
    }

    /** Tells whether it has a transaction of that writer's whose number is at least as high. */
    private boolean has(Gtid wanted, long writer) {
        for (Gtid own : known) {
            if (own.domain == wanted.domain && own.writer == writer && own.sequence >= wanted.sequence) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean exceeds(Position primarys) {
        return !(primarys instanceof Gtids other) || heads.stream().anyMatch(other::lacks);
    }

    /** A replica may take other domains from other sources. */
    private boolean lacks(Gtid gtid) {
        boolean isOwnDomain = gtid.domain == domain || heads.stream().anyMatch(head -> head.domain == gtid.domain);
        return isOwnDomain && !has(gtid, gtid.writer);
    }

    @Override
    public boolean showsSuccessorOf(Position primarys) {
        return primarys instanceof Gtids other && heads.stream().anyMatch(other::isSucceededBy);
    }

    private boolean isSucceededBy(Gtid gtid) {
        return gtid.domain == domain
                && gtid.writer != server
                && known.stream()
                        .noneMatch(own ->
                                own.domain == domain && (own.writer == gtid.writer || own.sequence >= gtid.sequence));
    }

    @Override
    public String text() {
        return heads.stream()
                .map(head -> "_" + head.source() + "-" + head.sequence)
                .collect(Collectors.joining("", "m" + server, ""));
    }
}
