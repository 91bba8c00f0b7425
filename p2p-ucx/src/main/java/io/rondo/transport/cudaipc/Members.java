package io.rondo.transport.cudaipc;

import io.rondo.transport.Site;
import org.jspecify.annotations.Nullable;

/** The ranks of this node, by their index on it. */
final class Members {
    private final Site site;
    private final int ownIndex;
    private final @Nullable Member[] members;
    private final Member own;

    Members(Site site) {
        this.site = site;
        this.ownIndex = site.roster().localIndex(site.roster().rank());
        this.members = new Member[site.roster().localSize()];
        this.own = new Member(site.doorbells().of(site.roster().rank()));
    }

    int size() {
        return members.length;
    }

    int ownIndex() {
        return ownIndex;
    }

    int ownRank() {
        return site.roster().rank();
    }

    Member own() {
        return own;
    }

    int indexOf(int rank) {
        return site.roster().localIndex(rank);
    }

    Member get(int index) {
        Member member = members[index];
        if (member == null) {
            member = new Member(site.doorbells().of(site.roster().localRank(index)));
            members[index] = member;
        }
        return member;
    }
}
