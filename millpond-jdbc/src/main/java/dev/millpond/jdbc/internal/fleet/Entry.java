package dev.millpond.jdbc.internal.fleet;

/**
 * What a member tells the others. Its floor, wants and holdings leave out the connection that it coordinates on.
 *
 * @param budget the budget as this member knows it
 * @param floor the share that it takes whatever the others want
 * @param wants the share that would meet its demand
 * @param has the connections that it has open, or is opening
 */
public record Entry(int budget, int floor, int wants, int has) {
    /** The largest budget. */
    public static final int MOST_BUDGET = 65_535;

    /** The largest share of one member. */
    static final int MOST_SHARE = 1_000;

    /** Begins all that a member shows. To a member, the sessions of one with another format are strangers. */
    static final String FORMAT = "millpond-fleet/1";

    /** Tells whether a member could have written it. */
    boolean isSound() {
        return 1 <= budget
                && budget <= MOST_BUDGET
                && 1 <= floor
                && floor <= wants
                && wants <= MOST_SHARE
                && has <= MOST_SHARE;
    }
}
