package dev.millpond.spring.market;

import org.springframework.data.jpa.repository.JpaRepository;

interface Stalls extends JpaRepository<Stall, String> {}
